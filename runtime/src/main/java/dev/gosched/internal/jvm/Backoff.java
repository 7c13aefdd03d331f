package dev.gosched.internal.jvm;

import java.lang.invoke.MethodHandle;

/** Ways to wait for another thread that never fail and never unmount a virtual thread. */
public final class Backoff {
    private static final MethodHandle OS_YIELD = Jdk.staticMethod(Thread.class, "yield0", void.class);

    // Each spin is twice as long as the last, so that under contention one core can do a run of work undisturbed.
    private static final int SPINS = 8;
    private static final int YIELDS = 64;
    private static final long NAP_NANOS = 50_000;

    private Backoff() {}

    /** Spins, yields the OS thread or sleeps, depending on how many attempts the caller has made. */
    public static void pause(int attempts) {
        if (attempts < SPINS) {
            for (int pauses = 2 << attempts; pauses > 0; pauses--) Thread.onSpinWait();
        } else if (attempts < SPINS + YIELDS) {
            try {
                OS_YIELD.invokeExact();
            } catch (Throwable noMemoryToLinkTheCall) {
                parkNanos(NAP_NANOS);
            }
        } else {
            parkNanos(NAP_NANOS);
        }
    }

    /** Parks the OS thread under the caller, until {@code LockSupport.unpark} of that platform thread or the timeout. */
    public static void parkNanos(long nanos) {
        Jdk.UNSAFE.park(false, nanos);
    }
}
