package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import java.time.Instant;

/** A scheduler's time, in nanoseconds since some past moment. It is never negative and never goes back. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        private static final long ORIGIN = System.nanoTime();

        @Override
        public long now() {
            return System.nanoTime() - ORIGIN;
        }

        @Override
        public Instant instant() {
            return Instant.now();
        }
    };

    long now();

    /** The wall-clock time now. */
    Instant instant();

    /** The time after a delay. A negative delay counts as zero, and one that overflows gives NEVER. */
    default long after(long nanos) {
        return plus(now(), Math.max(nanos, 0));
    }

    /** Adds two non-negative times, saturating at NEVER. */
    static long plus(long time, long nanos) {
        long sum = time + nanos;
        return sum < 0 ? NEVER : sum;
    }
}
