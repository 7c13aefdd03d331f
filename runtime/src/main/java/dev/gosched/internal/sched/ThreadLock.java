package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Locks a G to its M, like Go's {@code LockOSThread}, by pinning its thread. When the G waits, its M hands the P off
 * and sleeps. When the G needs a P again, it joins the global queue, and the M that dequeues it passes its own P over.
 */
public final class ThreadLock {
    // At the limit on Ms, a P can fall idle with no M to find the G.
    private static final long IDLE_CHECK_NANOS = 10_000_000;

    private final Fiber fiber;
    private final Scheduler scheduler;
    private final RunQueues queues;
    private final Machine machine = Machine.own();
    private final AtomicBoolean wantsProcessor = new AtomicBoolean();
    private int holds;

    private ThreadLock(Fiber fiber) {
        this.fiber = fiber;
        this.scheduler = fiber.scheduler();
        this.queues = scheduler.queues();
    }

    public static void acquire() {
        if (!Thread.currentThread().isVirtual()) return;
        Fiber fiber = Fiber.current();
        if (fiber == null || fiber.isDirected()) {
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

    /** Called when the G ends while locked. Its M then ends too. */
    void abandon() {
        machine.mustEnd = true;
        untie();
    }

    private void untie() {
        fiber.threadLock = null;
        Carrier.unpin();
    }

    /** Gives up the P, if the M has one, and waits for another. A preempted G is left to the freezer. */
    void yieldNow() {
        boolean interrupted = Thread.interrupted(); // a set interrupt status would keep the M from sleeping
        try (Machine.Entry _ = Machine.enter()) {
            if (machine.isPreempted()) return;
            Processor p = machine.stepAside();
            wantsProcessor.set(true);
            queues.addGlobally(fiber.goroutine(), Cause.YIELDED);
            if (p != null) scheduler.release(p);
            awaitProcessor();
        } finally {
            if (interrupted) Thread.currentThread().interrupt();
        }
    }

    private void awaitProcessor() {
        while (machine.processor() == null) {
            Backoff.parkNanos(IDLE_CHECK_NANOS);
            Processor idle = scheduler.spareMachines() > 0 ? null : scheduler.takeIdleProcessor();
            if (idle == null) continue;
            if (wantsProcessor.getAndSet(false)) machine.resume(idle, fiber.goroutine());
            else scheduler.release(idle);
        }
    }

    /** Takes the P of the M that has dequeued the G. Returns false if the G is not waiting for a P. */
    boolean receiveProcessorFrom(Machine.Entry finder) {
        if (!wantsProcessor.getAndSet(false)) return false;
        machine.resume(finder.giveUpProcessor(), fiber.goroutine());
        LockSupport.unpark(machine);
        return true;
    }
}
