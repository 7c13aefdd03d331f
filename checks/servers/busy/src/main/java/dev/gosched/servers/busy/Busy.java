package dev.gosched.servers.busy;

import java.util.concurrent.atomic.AtomicInteger;

/** The answers of {@code /busy} and {@code /busy-count}, so that every server does the same work. */
public final class Busy {
    private static final AtomicInteger RUNNING = new AtomicInteger();

    private Busy() {}

    /** Uses the CPU, with no call that could yield. */
    public static String crunch(long steps) {
        RUNNING.incrementAndGet();
        long x = steps;
        for (long i = 0; i < steps; i++) {
            x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + i;
        }
        RUNNING.decrementAndGet();
        return Long.toString(x);
    }

    /** How many calls of {@link #crunch} are under way. */
    public static String count() {
        return RUNNING.toString();
    }
}
