package dev.gosched.internal.jvm;

import java.lang.invoke.MethodHandle;

/** Ways to wait for another thread that never fail and never unmount a virtual thread. */
public final class Backoff {
    private static final MethodHandle OS_YIELD = Jdk.staticMethod(Thread.class, "yield0", void.class);
    private static final MethodHandle OS_SLEEP = Jdk.staticMethod(Thread.class, "sleepNanos0", void.class, long.class);
    private static final long INTERRUPTED = Jdk.offset(Thread.class, "interrupted");

    // Each spin and each nap is twice as long as the last. The spins add up to under a microsecond: under contention
    // it is best that the losers leave, so that one core can do a run of work undisturbed.
    private static final int SPINS = 4;
    private static final int YIELDS = 16;
    private static final long FIRST_NAP_NANOS = 100_000;
    private static final int NAP_DOUBLINGS = 3;

    private Backoff() {}

    /**
     * Spins at the first few attempts, then offers its core, since whoever the caller waits for has probably lost its own, and at last sleeps. Nobody
     * wakes the sleeper, so releasing a lock costs nothing more.
     */
    public static void pause(int attempts) {
        int naps = attempts - SPINS - YIELDS;
        if (attempts >= SPINS) leaveCore(naps < 0 ? 0 : FIRST_NAP_NANOS << Math.min(naps, NAP_DOUBLINGS));
        else for (int pauses = 2 << attempts; pauses > 0; pauses--) Thread.onSpinWait();
    }

    /** It does not park, which would use up a permit that the thread may need. An interrupted thread cannot sleep, so it yields. */
    private static void leaveCore(long napNanos) {
        Thread carrier = Jdk.LANG.currentCarrierThread();
        try {
            if (napNanos == 0 || Jdk.UNSAFE.getBooleanVolatile(carrier, INTERRUPTED)) OS_YIELD.invokeExact();
            else OS_SLEEP.invokeExact(napNanos);
        } catch (InterruptedException clearedTheStatus) {
            Jdk.UNSAFE.putBooleanVolatile(carrier, INTERRUPTED, true);
        } catch (Throwable noMemoryToLinkTheCall) {
            Thread.onSpinWait();
        }
    }

    /** Parks the OS thread under the caller, until {@code LockSupport.unpark} of that platform thread or the timeout. */
    public static void parkNanos(long nanos) {
        Jdk.UNSAFE.park(false, nanos);
    }
}
