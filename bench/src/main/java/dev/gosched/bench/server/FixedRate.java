package dev.gosched.bench.server;

import dev.gosched.bench.workload.Latencies;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends requests on a timetable. A delay counts from when the request was due, not from when a stalled connection got to
 * send it, so a stall costs every request that it holds up.
 */
public final class FixedRate {
    private static final int CONNECTIONS = 16;
    private static final Duration HOG_REQUEST = Duration.ofMillis(500);
    private static final long TRIAL_STEPS = 50_000_000;

    /** Time for the client's threads to start and connect. */
    private static final long LEAD_NANOS = 100_000_000;

    private final int port;
    private long hogSteps;

    public FixedRate(Server server) {
        this(server.port());
    }

    FixedRate(int port) {
        this.port = port;
    }

    /**
     * The delays of the light endpoint.
     *
     * @param hogs how many more clients loop on the CPU-bound endpoint until the window ends
     */
    public Map<Metric, Double> measure(double perSecond, Duration window, int hogs)
            throws IOException, InterruptedException {
        if (hogs > 0 && hogSteps == 0) {
            hogSteps = calibrate();
        }
        long start = System.nanoTime() + LEAD_NANOS;
        long end = start + window.toNanos();
        long gap = (long) (1e9 / perSecond);
        List<Callable<Latencies>> clients = new ArrayList<>();
        for (int i = 0; i < CONNECTIONS; i++) {
            long first = start + i * gap;
            clients.add(() -> keepTimetable(first, gap * CONNECTIONS, end));
        }
        for (int i = 0; i < hogs; i++) {
            clients.add(() -> hog(start, end));
        }
        var all = new Latencies();
        try (var threads = Executors.newCachedThreadPool()) {
            for (Future<Latencies> client : threads.invokeAll(clients)) {
                all.addAll(client.get());
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
        return all.percentiles();
    }

    private Latencies keepTimetable(long first, long period, long end) throws IOException {
        var latencies = new Latencies();
        try (var connection = new Connection(port)) {
            for (long due = first; due - end < 0; due += period) {
                sleepUntil(due);
                connection.get("/hello");
                latencies.add(System.nanoTime() - due);
            }
        }
        return latencies;
    }

    private Latencies hog(long start, long end) throws IOException {
        try (var connection = new Connection(port)) {
            sleepUntil(start);
            while (System.nanoTime() - end < 0) {
                connection.get("/busy?steps=" + hogSteps);
            }
        }
        return new Latencies();
    }

    /** The steps that take the idle server one {@link #HOG_REQUEST}. A loop on the clock would do less when preempted. */
    private long calibrate() throws IOException {
        long fastest = Long.MAX_VALUE;
        try (var connection = new Connection(port)) {
            for (int trial = 0; trial < 5; trial++) {
                long start = System.nanoTime();
                connection.get("/busy?steps=" + TRIAL_STEPS);
                fastest = Math.min(fastest, System.nanoTime() - start);
            }
        }
        return TRIAL_STEPS * HOG_REQUEST.toNanos() / fastest;
    }

    private static void sleepUntil(long time) {
        for (long left; (left = time - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
