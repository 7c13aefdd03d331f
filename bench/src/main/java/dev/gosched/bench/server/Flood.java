package dev.gosched.bench.server;

import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** One tenant sends light requests on a timetable, while each client of another always has a heavy request in flight. */
public record Flood(int clients, Duration heavy) {
    private static final int LIGHT_RATE = 200;
    private static final int WARM_UP_RATE = 4_000;
    private static final String LIGHT = "/hello?tenant=quiet";

    /** The light requests' delays, and the rate at which heavy ones complete. */
    public Map<Metric, Double> measure(Server server, Duration warmup, Duration window)
            throws IOException, InterruptedException {
        var quiet = new FixedRate(server.port(), LIGHT);
        String path = "/busy?tenant=flood&steps=" + Clients.stepsFor(heavy, server.port());
        quiet.measure(WARM_UP_RATE, warmup, 0);

        var metrics = new EnumMap<Metric, Double>(Metric.class);
        var completed = new AtomicLong();
        long begin = System.nanoTime();
        Callable<Boolean> flooder = () -> {
            try (var connection = new Connection(server.port())) {
                do {
                    connection.get(path);
                    completed.incrementAndGet();
                } while (System.nanoTime() - begin < window.toNanos());
            }
            return true;
        };
        var all = new ArrayList<>(Collections.nCopies(clients, flooder));
        all.add(() -> {
            metrics.putAll(quiet.measure(LIGHT_RATE, window, 0));
            return true;
        });
        Clients.runAll(all);
        metrics.put(Metric.COMPLETED, completed.get() * 1e9 / (System.nanoTime() - begin));
        return metrics;
    }
}
