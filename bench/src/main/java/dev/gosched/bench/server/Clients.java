package dev.gosched.bench.server;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What the loads on a server have in common. */
final class Clients {
    private static final long TRIAL_STEPS = 50_000_000;

    private Clients() {}

    /** Runs each client on a platform thread of its own, and returns their results. */
    static <T extends @Nullable Object> List<T> runAll(List<Callable<T>> clients)
            throws IOException, InterruptedException {
        List<T> results = new ArrayList<>();
        try (var threads = Executors.newCachedThreadPool()) {
            for (Future<T> client : threads.invokeAll(clients)) {
                results.add(client.get());
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
        return results;
    }

    /** The steps that take the idle server this long. A loop on the clock would do less when preempted. */
    static long stepsFor(Duration length, int port) throws IOException {
        long fastest = Long.MAX_VALUE;
        try (var connection = new Connection(port)) {
            for (int trial = 0; trial < 5; trial++) {
                long start = System.nanoTime();
                connection.get("/busy?steps=" + TRIAL_STEPS);
                fastest = Math.min(fastest, System.nanoTime() - start);
            }
        }
        return TRIAL_STEPS * length.toNanos() / fastest;
    }
}
