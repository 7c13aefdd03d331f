package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Ties a G to its M, by pinning its thread. When the G waits, its M hands the P off and sleeps. When it needs one again, it
 * joins the global queue, and whichever M finds it there passes its own P over.
 */
public final class ThreadLock {
    // At the limit on Ms, a P can fall idle with no M to find the G.
    private static final long IDLE_CHECK_NANOS = 10_000_000;

    private final Fiber fiber;
    private final Machine machine = Machine.own();
    private final AtomicBoolean wantsProcessor = new AtomicBoolean();
    private int holds;

    private ThreadLock(Fiber fiber) {
        this.fiber = fiber;
    }

    public static void acquire() {
        if (!Thread.currentThread().isVirtual()) return;
        Fiber fiber = Fiber.current();
        if (fiber == null || fiber.scheduler.director != null) {
            throw new IllegalStateException("only a goroutine outside a simulation can be locked to its OS thread");
        }
        ThreadLock lock = fiber.threadLock;
        if (lock == null) {
            Carrier.pin();
            lock = new ThreadLock(fiber);
            fiber.threadLock = lock;
        }
        lock.holds++;
    }

    public static void release() {
        Fiber fiber = Fiber.current();
        ThreadLock lock = fiber == null ? null : fiber.threadLock;
        if (lock != null && --lock.holds == 0) lock.untie();
    }

    /** The G has ended while locked. */
    void abandon() {
        machine.tainted = true;
        untie();
    }

    private void untie() {
        fiber.threadLock = null;
        Carrier.unpin();
    }

    /** Gives up the P, if the M has one, and waits for another. A hog is left to the freezer. */
    void yieldNow() {
        boolean interrupted = Thread.interrupted(); // or the M could not sleep
        machine.enterGate();
        try {
            if (machine.hog != null) return;
            Processor p = machine.detach();
            wantsProcessor.set(true);
            try {
                fiber.scheduler.queueGlobally(fiber.goroutine(), Cause.YIELDED);
            } catch (OutOfMemoryError queueCannotGrow) {
                fiber.scheduler.strand(fiber.goroutine());
            }
            if (p != null) fiber.scheduler.idle.release(p);
            awaitProcessor();
        } finally {
            machine.gate.exit();
            if (interrupted) Thread.currentThread().interrupt();
        }
    }

    private void awaitProcessor() {
        while (machine.processor() == null) {
            Carrier.parkNanos(IDLE_CHECK_NANOS);
            Processor idle = fiber.scheduler.machines.canStart() ? null : fiber.scheduler.idle.tryAcquire(null);
            if (idle == null) continue;
            if (wantsProcessor.getAndSet(false)) resumeOn(idle);
            else fiber.scheduler.idle.release(idle);
        }
    }

    /** For an M that has found the G in a queue. False if the G wants no P. */
    boolean receiveProcessorFrom(Machine finder) {
        Processor p = finder.processor();
        if (p == null || !wantsProcessor.getAndSet(false)) return false;
        finder.detach();
        resumeOn(p);
        LockSupport.unpark(machine);
        return true;
    }

    private void resumeOn(Processor p) {
        SchedulerListener listener = fiber.scheduler.listener;
        machine.attach(p);
        if (listener != null) listener.running(machine, p, fiber.goroutine());
    }
}
