package dev.gosched.internal.observe.trace;

import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.threads.JdkWaits;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What a trace says about a goroutine. Each is read without a lock or a stack trace, so it can be done at every switch. */
final class Traits {
    static final String DEFAULT_GROUP = Groups.DEFAULT.name();

    private Traits() {}

    static String nameOf(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        return fiber == null ? "" : fiber.thread().getName();
    }

    /** The name of its CPU group. */
    static String groupOf(Goroutine g) {
        return g.group().name();
    }

    /** What it waits for, or is about to: a {@link WaitReason}, the class of its blocker, or words. Null if unknown. */
    static @Nullable Object reasonOf(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        if (fiber == null) return null;
        WaitReason ours = fiber.waiter instanceof Waiter waiter ? waiter.reason() : null;
        if (ours != null) return ours;
        if (fiber.awaitsSocket) return "IO wait";
        Object blocker = LockSupport.getBlocker(fiber.thread());
        if (blocker instanceof Waiter waiter) return waiter.lastReason();
        return blocker != null ? blocker.getClass() : JdkWaits.of(fiber.thread());
    }

    /**
     * What a goroutine that is being woken had waited for. If the JDK still sees it as parked, the wait was one of
     * ours.
     */
    static @Nullable Object endedReasonOf(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        return fiber != null && fiber.isParked() && fiber.waiter instanceof Waiter waiter
                ? waiter.lastReason()
                : reasonOf(g);
    }
}
