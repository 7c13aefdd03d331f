package dev.gosched.bench.workload;

import java.util.Map;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;

/** Delays, recorded by any thread. Go's pass through here too, so percentiles mean the same. */
public final class Latencies {
    // Sized for an hour in advance, so that recording never allocates.
    private final Histogram nanos = new AtomicHistogram(3_600_000_000_000L, 3);

    public void add(long delayNanos) {
        nanos.recordValue(delayNanos);
    }

    public void addAll(Latencies other) {
        nanos.add(other.nanos);
    }

    long count() {
        return nanos.getTotalCount();
    }

    public double medianMillis() {
        return nanos.getValueAtPercentile(50) / 1e6;
    }

    public Map<Metric, Double> percentiles() {
        return Map.of(
                Metric.P50, medianMillis(),
                Metric.P99, nanos.getValueAtPercentile(99) / 1e6,
                Metric.MAX, nanos.getMaxValue() / 1e6);
    }
}
