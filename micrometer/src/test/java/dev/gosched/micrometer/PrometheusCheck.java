package dev.gosched.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpServer;
import dev.gosched.CpuGroup;
import dev.gosched.Go;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Run by checks/monitoring/test, which starts Prometheus. Windows are cut to seconds, and no rule's delay is waited for. */
class PrometheusCheck {
    private static final String AWKWARD_NAME = "a \"b\"\\\n} <i>é";
    private static final String WINDOW = "[4s]";
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private volatile boolean isOver;

    @Test
    @Timeout(120)
    void everyPanelHasDataAndEveryAlertFiresOnlyOnItsTrouble() throws Exception {
        new GoschedMetrics().bindTo(registry);
        HttpServer server = serveMetrics();
        try {
            Map<String, String> alerts = alerts();
            awaitResults(List.of("rate(gosched_switches_total" + WINDOW + ")"), () -> {});
            alerts.forEach((name, query) -> assertThat(results(query)).as(name).isEmpty());

            CpuGroup.named(AWKWARD_NAME).setLimit(0.05).run(() -> Go.go(this::computeInSteps));
            String atLimit = alerts.remove("GoschedGroupAtItsLimit");
            awaitResults(List.of(atLimit), () -> {});
            JsonObject labels =
                    results("gosched_group_limit").get(0).getAsJsonObject().getAsJsonObject("metric");
            assertThat(labels.get("group").getAsString()).isEqualTo(AWKWARD_NAME);

            assertThat(alerts).hasSize(3);
            awaitResults(List.copyOf(alerts.values()), PrometheusCheck::overload);
            awaitResults(panelQueries(), PrometheusCheck::overload);
            assertFollowsConventions(registry.scrape());
        } finally {
            isOver = true;
            server.stop(0);
            registry.close();
        }
    }

    private HttpServer serveMetrics() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/metrics", exchange -> {
            try (exchange) {
                byte[] body = registry.scrape().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        Files.writeString(
                Path.of(System.getenv("PROMETHEUS_TARGETS")),
                "[{\"targets\": [\"127.0.0.1:" + server.getAddress().getPort() + "\"]}]");
        return server;
    }

    private void computeInSteps() {
        while (!isOver) {
            compute(Duration.ofMillis(2));
            Go.sleep(Duration.ofNanos(1000));
        }
    }

    /** Keeps a few seconds of work waiting. */
    private static void overload() {
        for (long alive = Go.goroutineCount(); alive < 200; alive++) Go.go(() -> compute(Duration.ofMillis(25)));
    }

    private static void compute(Duration time) {
        for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; ) Thread.onSpinWait();
    }

    /** The query of each rule by its name, as Prometheus has loaded it. */
    private static Map<String, String> alerts() {
        Map<String, String> alerts = new HashMap<>();
        JsonObject group = ask("rules").getAsJsonArray("groups").get(0).getAsJsonObject();
        for (JsonElement element : group.getAsJsonArray("rules")) {
            JsonObject rule = element.getAsJsonObject();
            alerts.put(
                    rule.get("name").getAsString(),
                    rule.get("query").getAsString().replace("[5m]", WINDOW));
        }
        return alerts;
    }

    private static List<String> panelQueries() throws IOException {
        String dashboard = Files.readString(Path.of("../docs/monitoring/dashboard.json"));
        List<String> queries = new ArrayList<>();
        for (JsonElement panel :
                JsonParser.parseString(dashboard).getAsJsonObject().getAsJsonArray("panels")) {
            for (JsonElement target : panel.getAsJsonObject().getAsJsonArray("targets")) {
                String query = target.getAsJsonObject().get("expr").getAsString();
                queries.add("(" + query.replace("[$__rate_interval]", WINDOW).replace("$instance", ".*") + ") >= 0");
            }
        }
        assertThat(queries).isNotEmpty();
        return queries;
    }

    private static void awaitResults(List<String> queries, Runnable load) throws InterruptedException {
        List<String> empty = new ArrayList<>(queries);
        for (long end = System.nanoTime() + PATIENCE.toNanos(); !empty.isEmpty() && System.nanoTime() < end; ) {
            load.run();
            Thread.sleep(200);
            empty.removeIf(query -> !results(query).isEmpty());
        }
        assertThat(empty).as("queries with no result").isEmpty();
    }

    private static JsonArray results(String query) {
        return ask("query?query=" + URLEncoder.encode(query, UTF_8)).getAsJsonArray("result");
    }

    private static JsonObject ask(String path) {
        try (var in = URI.create(System.getenv("PROMETHEUS_URL") + "/api/v1/" + path)
                .toURL()
                .openStream()) {
            return JsonParser.parseString(new String(in.readAllBytes(), UTF_8))
                    .getAsJsonObject()
                    .getAsJsonObject("data");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void assertFollowsConventions(String scrape) throws IOException, InterruptedException {
        Process lint = new ProcessBuilder("promtool", "check", "metrics")
                .redirectErrorStream(true)
                .start();
        try (var in = lint.outputWriter(UTF_8)) {
            in.write(scrape);
        }
        assertThat(new String(lint.getInputStream().readAllBytes(), UTF_8)).isEmpty();
        assertThat(lint.waitFor()).isZero();
    }
}
