package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.scope.Scope;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes parked fibers and their scopes off the lists that keep them reachable, and puts them back. In between, anything
 * that still refers to one could wake it. They may wake and even end meanwhile. Only one instance may be in use at a
 * time.
 */
final class Unlisting {
    private final List<Fiber> fibers = new ArrayList<>();
    private final List<Scope> scopes = new ArrayList<>();

    void add(Fiber fiber) {
        fibers.add(fiber);
        if (fiber.isAdopted()) JdkThreads.untrack(fiber.thread());
        else Scope.setHidden(fiber.goroutine(), true);
    }

    void add(Scope scope) {
        scopes.add(scope);
        scope.setHidden(true);
    }

    /** In the order in which they were added. */
    List<Fiber> fibers() {
        return fibers;
    }

    /** Also delivers any cancellation that passed over a fiber while it was on no list. */
    void undo() {
        for (Scope scope : scopes) scope.setHidden(false);
        for (Fiber fiber : fibers) {
            if (fiber.isAdopted()) JdkThreads.track(fiber.thread());
            else Scope.setHidden(fiber.goroutine(), false);
        }
    }
}
