package dev.gosched.hazards;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits on a platform thread, in a way that does not depend on the scheduler. */
final class Watchdog {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private Watchdog() {}

    /** Ends the JVM with an error if the condition never comes true. */
    static void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                System.err.println("waited in vain for " + what);
                Runtime.getRuntime().halt(1);
            }
            LockSupport.parkNanos(200_000);
        }
    }
}
