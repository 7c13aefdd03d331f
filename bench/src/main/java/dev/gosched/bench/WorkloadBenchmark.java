package dev.gosched.bench;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import dev.gosched.bench.workload.Metric;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * The one JMH benchmark: runs named workloads in a fork. A workload marks its own timed part, as
 * its twin in Go does, so the figures travel as JMH's secondary results.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and then calls setUp.
public class WorkloadBenchmark {
    private static volatile Map<Metric, Double> latest = Map.of();

    @Param("GOSCHED")
    public String peer;

    @Param("[{workload: spawn, params: {n: 1000}, iterations: 1000}]")
    public String jobs;

    @Param("600")
    public int timeoutSeconds;

    private final Deque<Job> remaining = new ArrayDeque<>();
    private Job job;
    private int iterationsLeft;

    @Setup
    public void setUp() {
        Agent.standIn();
        remaining.addAll(new Gson().fromJson(jobs, new TypeToken<List<Job>>() {}));
        // A failed task leaves the others waiting for it, and a hung scheduler ignores JMH's interrupt.
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> abort(failure));
        Thread.ofPlatform().name("bench-timeout").daemon().start(this::abortOnTimeout);
    }

    /** Moves on to the next job when this one has had its iterations, and warms it up. */
    @Setup(Level.Iteration)
    public void advance() throws ReflectiveOperationException {
        if (iterationsLeft == 0) {
            job = remaining.remove();
            iterationsLeft = job.iterations();
            long warm = System.nanoTime() + job.warmupMillis() * 1_000_000;
            while (System.nanoTime() - warm < 0) {
                run();
            }
        }
        iterationsLeft--;
    }

    @Benchmark
    public void run() throws ReflectiveOperationException {
        latest = job.perform(Peer.valueOf(peer)).metrics();
    }

    private void abortOnTimeout() {
        try {
            Thread.sleep(Duration.ofSeconds(timeoutSeconds));
            abort(new TimeoutException("Still running after " + timeoutSeconds + " s"));
        } catch (InterruptedException e) {
            abort(e);
        }
    }

    static void abort(Throwable failure) {
        failure.printStackTrace();
        System.err.flush();
        Runtime.getRuntime().halt(1);
    }

    /** Hands JMH what the iteration's run reported. */
    public static final class Metrics implements InternalProfiler {
        @Override
        public String getDescription() {
            return "What the workload reports";
        }

        @Override
        public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

        @Override
        public List<ScalarResult> afterIteration(
                BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
            return latest.entrySet().stream()
                    .map(e -> scalar(e.getKey(), e.getValue()))
                    .toList();
        }

        private static ScalarResult scalar(Metric metric, double value) {
            return new ScalarResult(metric.name(), value, metric.unit(), AggregationPolicy.AVG);
        }
    }
}
