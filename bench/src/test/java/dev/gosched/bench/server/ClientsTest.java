package dev.gosched.bench.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ClientsTest {
    private static final String WRK = "  2000 requests in 1.00s, 84KB read\n%sRequests/sec:   1998.50\n";

    @Test
    void wrksTotalsBecomeFigures() throws IOException {
        assertThat(Wrk.figures(WRK.formatted(""), Duration.ofMillis(10)))
                .isEqualTo(Map.of(Metric.REQUESTS, 1998.5, Metric.SERVER_CPU, 5.0));
    }

    @Test
    void aRunWithErrorsYieldsNoFigures() {
        String output = WRK.formatted("  Socket errors: connect 3, read 0, write 0, timeout 0\n");
        assertThatIOException().isThrownBy(() -> Wrk.figures(output, Duration.ZERO));
    }

    @Test
    void aStallCountsAgainstEveryRequestThatWasDueDuringIt() throws Exception {
        var served = new AtomicInteger();
        var figures = measure(exchange -> {
            if (served.getAndIncrement() == 0) {
                new CompletableFuture<>()
                        .completeOnTimeout("", 400, TimeUnit.MILLISECONDS)
                        .join();
            }
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });

        assertThat(served).hasValue(200);
        assertThat(figures.get(Metric.P50)).isGreaterThan(200);
    }

    @Test
    void aFailedRequestYieldsNoFigures() {
        assertThatIOException()
                .isThrownBy(() -> measure(exchange -> {
                    exchange.sendResponseHeaders(500, -1);
                    exchange.close();
                }))
                .withMessageContaining("500");
    }

    /** 200 requests in 200 ms, to a server with one thread. */
    private static Map<Metric, Double> measure(HttpHandler handler) throws IOException, InterruptedException {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", handler);
        server.start();
        try {
            return new FixedRate(server.getAddress().getPort()).measure(1_000, Duration.ofMillis(200), 0);
        } finally {
            server.stop(0);
        }
    }
}
