package dev.gosched.diag;

import java.util.function.LongConsumer;

/** The samples of scheduling latency, for a metrics library that keeps its own histogram. For one thread at a time. */
public interface LatencyFeed {
    /**
     * Passes on each sampled wait that has ended since the last call, in nanoseconds. Call it every few seconds: only the
     * newest 16,384 are kept, and sampling stops three minutes after the last call.
     */
    void drainTo(LongConsumer consumer);
}
