package dev.gosched;

import java.time.Duration;
import java.time.Instant;

/**
 * Delivers the time at intervals, from {@link Go#ticker}. At most one tick is pending: a slow reader misses some, and the
 * rest keep their phase. One that nobody refers to is collected without being stopped.
 */
public final class Ticker implements AutoCloseable {
    private final TimerChannel channel;

    Ticker(Duration period) {
        long nanos = positive(period);
        channel = new TimerChannel(nanos, nanos);
    }

    /** Delivers the times for which the ticks were due. It is never closed. */
    public ReceiveChan<Instant> chan() {
        return channel;
    }

    /** Ends the ticks, a pending one included. */
    public void stop() {
        channel.stop();
    }

    /**
     * Starts again from now with a new period, also after {@link #stop}. A pending tick is dropped.
     *
     * @throws IllegalArgumentException if the period is not positive
     */
    public void reset(Duration period) {
        long nanos = positive(period);
        channel.reset(nanos, nanos);
    }

    /** The same as {@link #stop}. */
    @Override
    public void close() {
        stop();
    }

    private static long positive(Duration period) {
        long nanos = Durations.nanos(period);
        if (nanos <= 0) throw new IllegalArgumentException("a ticker's period must be positive, not " + period);
        return nanos;
    }
}
