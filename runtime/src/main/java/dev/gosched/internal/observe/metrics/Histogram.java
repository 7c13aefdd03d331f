package dev.gosched.internal.observe.metrics;

import dev.gosched.diag.LatencyBucket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts waits in two buckets for each power of ten, from 10 µs to 10 s. Counting needs no lock and no memory. */
public final class Histogram {
    private static final long[] BOUNDS = {
        10_000,
        30_000,
        100_000,
        300_000,
        1_000_000,
        3_000_000,
        10_000_000,
        30_000_000,
        100_000_000,
        300_000_000,
        1_000_000_000,
        3_000_000_000L,
        10_000_000_000L,
        Long.MAX_VALUE
    };

    private final AtomicLongArray counts = new AtomicLongArray(BOUNDS.length);

    public void add(long nanos) {
        int bucket = 0;
        while (nanos > BOUNDS[bucket]) bucket++;
        counts.incrementAndGet(bucket);
    }

    public List<LatencyBucket> buckets() {
        List<LatencyBucket> buckets = new ArrayList<>();
        long samples = 0;
        for (int i = 0; i < BOUNDS.length; i++) {
            samples += counts.get(i);
            buckets.add(new LatencyBucket(BOUNDS[i], samples));
        }
        return buckets;
    }
}
