package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.queue.IdleProtocol;
import java.util.concurrent.ThreadLocalRandom;

/** What the calling thread, of any kind, can ask of whichever scheduler runs it. None of it starts a scheduler. */
public final class Caller {
    // Plain: set before any directed M starts, and of no concern to other threads.
    static boolean anyIsDirected;

    private Caller() {}

    /** The clock of the caller's M, or the system's. */
    public static Clock clock() {
        Machine m = Machine.current();
        return m != null ? m.scheduler.clock : Clock.SYSTEM;
    }

    /** Lets other goroutines, or on any other thread other threads, run. */
    public static void yieldNow() {
        StackRoom.check();
        yieldToFinish();
    }

    /** The same for a step that must not fail. Compiled code would make the check on entering that step. */
    @SuppressWarnings("ThreadPriorityCheck")
    public static void yieldToFinish() {
        Fiber fiber = Fiber.current();
        if (fiber != null) fiber.yieldNow();
        else Thread.yield();
    }

    /** Hands the caller's P off, if it has one. {@link #checkpoint} gets one back. */
    public static void beforeBlocking() {
        Machine m = Machine.enter();
        try {
            Processor p = m == null ? null : m.detach();
            if (m != null && p != null) m.scheduler.handOffBlocked(m, p);
        } finally {
            Machine.exit(m);
        }
    }

    /** Gives way if the calling goroutine has lost its P or outrun its slice. */
    public static void checkpoint() {
        Machine.exit(Machine.enterOrYield());
    }

    /**
     * Where a {@link Director} may run another goroutine. Taking a {@link WaitLock} is such a point already, so this is for
     * fast paths that take none.
     */
    public static void switchPoint() {
        if (anyIsDirected && Director.current() != null) checkpoint();
    }

    /** Whether spinning for a lock could pay: its holder may be running, and the caller keeps nothing waiting. */
    public static boolean canSpin() {
        Machine m = Machine.current();
        if (m == null) return true;
        Processor p = m.processor();
        IdleProtocol<Processor> idle = m.scheduler.idle;
        int busy = m.scheduler.processors.count() - idle.idleProcessors() - idle.spinningWorkers();
        return p != null && busy > 1 && p.runQueue.isEmpty();
    }

    /** A random number below the bound, for the choices of the scheduler and of select. */
    public static int random(int bound) {
        Machine m = Machine.current();
        return m != null ? m.random(bound) : ThreadLocalRandom.current().nextInt(bound);
    }
}
