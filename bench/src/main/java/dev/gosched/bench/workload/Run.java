package dev.gosched.bench.workload;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** One run of a workload: its parameters in, its figures out. For one thread at a time. */
public final class Run {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Map<String, Integer> params;
    private final Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
    private boolean checked;
    private long allocatedAtStart;
    private long cpuAtStart;
    private long timeAtStart;

    public Run(Map<String, Integer> params) {
        this.params = params;
    }

    public int get(String param) {
        return Objects.requireNonNull(params.get(param), () -> "The case does not set " + param);
    }

    public boolean has(String param) {
        return params.containsKey(param);
    }

    /** The steps of {@link Arithmetic} that stand for this many microseconds. */
    long steps(long micros) {
        return micros * get(Arithmetic.STEPS_PER_MILLI) / 1_000;
    }

    /** The size of the case. */
    public int n() {
        return get("n");
    }

    /** An equal part of the size. */
    public int share(int parts) {
        return Math.ceilDiv(n(), parts);
    }

    /** How long a case that is bounded by time lasts. */
    public Duration window() {
        return Duration.ofMillis(get("millis"));
    }

    /** Whether the workload's main task is a platform thread, outside the scheduler. */
    public boolean onPlatformThread() {
        return has("platform");
    }

    /** Begins the timed part. */
    public void start() {
        allocatedAtStart = THREADS.getTotalThreadAllocatedBytes();
        cpuAtStart = Libc.processCpuNanos();
        timeAtStart = System.nanoTime();
    }

    /** Ends the timed part, and reports its costs per operation. */
    public void stop(long operations) {
        double time = (double) (System.nanoTime() - timeAtStart);
        double cpu = (double) (Libc.processCpuNanos() - cpuAtStart);
        double allocated = (double) (THREADS.getTotalThreadAllocatedBytes() - allocatedAtStart);
        report(Metric.TIME, time / operations);
        report(Metric.CPU, cpu / operations);
        report(Metric.ALLOCATED, allocated / operations);
    }

    /** The cores that the process kept busy during the timed part. */
    public double cores() {
        return Objects.requireNonNull(metrics.get(Metric.CPU)) / nanosPerOperation();
    }

    double nanosPerOperation() {
        return Objects.requireNonNull(metrics.get(Metric.TIME));
    }

    public void report(Metric metric, double value) {
        metrics.put(metric, value);
    }

    public void report(Latencies latencies) {
        metrics.putAll(latencies.percentiles());
    }

    public void check(long expected, long actual) {
        if (actual != expected) {
            throw new IllegalStateException("Wrong result: " + actual + " in place of " + expected);
        }
        checked = true;
    }

    /** The figures, which count only if the workload checked its result. */
    public Map<Metric, Double> metrics() {
        if (!checked) {
            throw new IllegalStateException("The workload did not check its result");
        }
        return metrics;
    }
}
