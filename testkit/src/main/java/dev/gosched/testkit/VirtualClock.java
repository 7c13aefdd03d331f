package dev.gosched.testkit;

import dev.gosched.internal.sched.Clock;
import java.time.Instant;

/** Time that passes only when it is told to. */
final class VirtualClock implements Clock {
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    private final long systemStart = System.nanoTime();
    private volatile long now;

    @Override
    public long now() {
        return now;
    }

    @Override
    public Instant instant() {
        return START.plusNanos(now);
    }

    /** Starts from the system's value, so that a deadline which the JDK hands to an outside thread is still near. */
    long nanoTime() {
        return systemStart + now;
    }

    void jumpTo(long time) {
        now = time;
    }
}
