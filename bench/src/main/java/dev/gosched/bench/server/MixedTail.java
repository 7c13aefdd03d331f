package dev.gosched.bench.server;

import dev.gosched.bench.workload.Latencies;
import dev.gosched.bench.workload.LongJobs;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a server full with requests of which one in a hundred is heavy. Each client sends its next request when it has
 * an answer.
 *
 * @param stepsPerMilli of the server's CPU-bound endpoint
 */
public record MixedTail(long stepsPerMilli, int heavyMillis) {
    private static final int CLIENTS = 32;
    private static final int LIGHT_REQUESTS_PER_MILLI = 10;

    public static MixedTail calibratedOn(Server server, int heavyMillis) throws IOException {
        return new MixedTail(Clients.stepsFor(Duration.ofMillis(1), server.port()), heavyMillis);
    }

    public Map<Metric, Double> measure(Server server, Duration window) throws IOException, InterruptedException {
        var light = new Latencies();
        var heavy = new Latencies();
        var sent = new AtomicLong();
        long begin = System.nanoTime();
        Callable<@Nullable Void> client = () -> {
            try (var connection = new Connection(server.port())) {
                do {
                    boolean isHeavy = LongJobs.isHeavy(sent.getAndIncrement());
                    long steps = isHeavy ? stepsPerMilli * heavyMillis : stepsPerMilli / LIGHT_REQUESTS_PER_MILLI;
                    long start = System.nanoTime();
                    connection.get("/busy?steps=" + steps);
                    (isHeavy ? heavy : light).add(System.nanoTime() - start);
                } while (System.nanoTime() - begin < window.toNanos());
            }
            return null;
        };
        Clients.runAll(Collections.nCopies(CLIENTS, client));
        var metrics = new EnumMap<Metric, Double>(light.percentiles());
        metrics.put(Metric.COMPLETED, sent.get() * 1e9 / (System.nanoTime() - begin));
        metrics.put(Metric.HEAVY_P50, heavy.medianMillis());
        return metrics;
    }
}
