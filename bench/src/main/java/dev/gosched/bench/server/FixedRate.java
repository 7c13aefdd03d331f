package dev.gosched.bench.server;

import dev.gosched.bench.workload.Latencies;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends requests on a timetable. A delay counts from when the request was due, not from when a stalled connection got to
 * send it, so a stall costs every request that it holds up.
 */
public final class FixedRate {
    private static final int CONNECTIONS = 16;
    private static final Duration HOG_REQUEST = Duration.ofMillis(500);

    /** Time for the client's threads to start and connect. */
    private static final long LEAD_NANOS = 100_000_000;

    private final int port;
    private final String lightPath;
    private long hogSteps;

    public FixedRate(Server server) {
        this(server.port());
    }

    FixedRate(int port) {
        this(port, "/hello");
    }

    FixedRate(int port, String lightPath) {
        this.port = port;
        this.lightPath = lightPath;
    }

    /**
     * The delays of the light endpoint.
     *
     * @param hogs how many more clients loop on the CPU-bound endpoint until the window ends
     */
    public Map<Metric, Double> measure(double perSecond, Duration window, int hogs)
            throws IOException, InterruptedException {
        if (hogs > 0 && hogSteps == 0) {
            hogSteps = Clients.stepsFor(HOG_REQUEST, port);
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
        Clients.runAll(clients).forEach(all::addAll);
        return all.percentiles();
    }

    private Latencies keepTimetable(long first, long period, long end) throws IOException {
        var latencies = new Latencies();
        try (var connection = new Connection(port)) {
            for (long due = first; due - end < 0; due += period) {
                sleepUntil(due);
                connection.get(lightPath);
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

    private static void sleepUntil(long time) {
        for (long left; (left = time - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
