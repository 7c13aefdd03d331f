package dev.gosched.internal.observe.report;

import java.util.Arrays;

/** Sampled times from runnable to running, in nanoseconds. */
public final class Latencies {
    private final long[] sorted;

    public Latencies(long[] samples) {
        this.sorted = Arrays.stream(samples).sorted().toArray();
    }

    public int count() {
        return sorted.length;
    }

    /** 0 if there is no sample. */
    public long quantile(double part) {
        return sorted.length == 0 ? 0 : sorted[Math.max((int) Math.ceil(part * sorted.length) - 1, 0)];
    }
}
