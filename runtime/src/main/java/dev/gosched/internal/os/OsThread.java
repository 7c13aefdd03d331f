package dev.gosched.internal.os;

import dev.gosched.internal.jvm.Management;

/**
 * What can be known of a platform thread from outside. {@code Thread.getState} is not enough: it says RUNNABLE in a native
 * call and while waiting for a class initialiser.
 */
public class OsThread {
    // Some systems move a thread's CPU clock only every 15.6 ms.
    private static final long SLOWEST_CLOCK_NANOS = 40_000_000;

    private final Thread thread = Thread.currentThread();
    private long cpuAtLastLook;

    private long lastProgress;

    OsThread() {}

    /** CPU time used so far, in nanoseconds; negative if it is not measured. */
    public final long cpuTime() {
        return Management.cpuTime(thread);
    }

    /** Whether it is in a call out of the JVM, as opposed to Java code or a wait inside the JVM. */
    public final boolean isInNativeCall() {
        return Management.isInNativeCall(thread);
    }

    /** Whether the thread waits for something other than a core, given its CPU time now. It is for one caller. */
    public final boolean isBlocked(long cpuTime) {
        long now = System.nanoTime();
        if (cpuTime != cpuAtLastLook || cpuTime < 0) lastProgress = now;
        cpuAtLastLook = cpuTime;
        return thread.getState() != Thread.State.RUNNABLE || isAsleep(now - lastProgress);
    }

    /** A guess from how long its CPU clock has stood still. */
    boolean isAsleep(long stalledFor) {
        return stalledFor > SLOWEST_CLOCK_NANOS || (stalledFor > 0 && isInNativeCall());
    }
}
