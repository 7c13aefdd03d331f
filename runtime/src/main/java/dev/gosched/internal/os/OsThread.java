package dev.gosched.internal.os;

import dev.gosched.internal.jvm.Management;

/**
 * Observes a platform thread from another thread. {@code Thread.getState} is not enough: it says RUNNABLE in a native
 * call and while waiting for a class initialiser.
 */
public class OsThread {
    /** The step in which a thread's CPU clock moves, in nanoseconds; 1 where it is exact. */
    public static final long CLOCK_TICK =
            OsKind.chosen() == OsKind.COARSE || System.getProperty("os.name").startsWith("Windows") ? 15_625_000 : 1;

    // A thread in Java code whose CPU clock stops for this long is waiting inside the JVM. The extra ticks allow for a
    // coarse clock, which moves only every few ticks when several threads share a core.
    private static final long STANDSTILL_NANOS = 40_000_000 + 8 * CLOCK_TICK;

    private final Thread thread = Thread.currentThread();
    private long cpuAtLastLook;

    private long lastLook;
    private long lastProgress;

    OsThread() {}

    /** CPU time used so far, in nanoseconds; negative if it is not measured. */
    public final long cpuTime() {
        long nanos = Management.cpuTime(thread);
        return nanos < 0 ? nanos : nanos - nanos % CLOCK_TICK;
    }

    /** Whether it is in a call out of the JVM, as opposed to Java code or a wait inside the JVM. */
    public final boolean isInNativeCall() {
        return Management.isInNativeCall(thread);
    }

    /**
     * Whether the thread waits for something other than a core. Only one thread may call this.
     *
     * @param cpuTime its CPU time now
     * @param busyFor for how long it has had its present work, before which its clock may have stood still
     */
    public final boolean isBlocked(long cpuTime, long busyFor) {
        long now = System.nanoTime();
        if (cpuTime != cpuAtLastLook || cpuTime < 0) lastProgress = now;
        // A loop of short sleeps moves the clock between any two looks, but only a little.
        boolean isMostlyIdle =
                CLOCK_TICK == 1 && cpuTime >= 0 && cpuTime - cpuAtLastLook < Math.min(now - lastLook, busyFor) / 4;
        cpuAtLastLook = cpuTime;
        lastLook = now;
        return thread.getState() != Thread.State.RUNNABLE
                || isAsleep(Math.min(now - lastProgress, busyFor), isMostlyIdle);
    }

    /** Guesses whether the thread sleeps, from how long its CPU clock has not advanced. */
    boolean isAsleep(long stalledFor, boolean isMostlyIdle) {
        // A native call may compute too, and its clock then stands still between two ticks.
        return stalledFor > STANDSTILL_NANOS || ((isMostlyIdle || stalledFor > 2 * CLOCK_TICK) && isInNativeCall());
    }
}
