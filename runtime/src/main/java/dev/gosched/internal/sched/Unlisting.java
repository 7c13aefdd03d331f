package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.JdkThreads;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes parked fibers and their scopes off the lists that keep them reachable, and puts them back. In between, anything
 * that still leads to one is something that could wake it. They may wake and even end meanwhile. One at a time.
 */
public final class Unlisting {
    private final List<Fiber> fibers = new ArrayList<>();
    private final List<Scope> scopes = new ArrayList<>();

    public void add(Fiber fiber) {
        fibers.add(fiber);
        if (fiber.isAdopted()) JdkThreads.untrack(fiber.thread());
        else fiber.setUnlisted(true);
    }

    public void add(Scope scope) {
        scopes.add(scope);
        Scope.OPEN.remove(scope);
    }

    /** In the order in which they were added. */
    public List<Fiber> fibers() {
        return fibers;
    }

    /** Also delivers any cancellation that passed over a fiber while it was on no list. */
    public void undo() {
        for (Scope scope : scopes) Scope.OPEN.add(scope);
        for (Fiber fiber : fibers) {
            if (fiber.isAdopted()) JdkThreads.track(fiber.thread());
            else fiber.setUnlisted(false);
        }
        for (Scope scope : scopes) cancelAgain(scope);
        for (Fiber fiber : fibers) cancelAgain(fiber.goroutine().scope);
    }

    /** Mirrors {@link Scope#cancel}, which sets its flag and then reads the lists. */
    private static void cancelAgain(Scope scope) {
        if (scope.isCancelled()) scope.cancel();
    }
}
