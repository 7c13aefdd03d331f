package dev.gosched.bench.server;

import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Saturates a server: each connection sends its next request as soon as it has an answer. */
public record Wrk(String command) {
    private static final Pattern TOTALS = Pattern.compile("(?s)(\\d+) requests in .*Requests/sec: +([\\d.]+)");
    private static final Pattern ERRORS = Pattern.compile("Socket errors|Non-2xx");

    public boolean isInstalled() {
        try {
            return outputOf(new ProcessBuilder(command, "--version")).startsWith("wrk");
        } catch (IOException notRunnable) {
            return false;
        }
    }

    /** The window is rounded up to whole seconds, which is all that wrk takes. */
    public Map<Metric, Double> saturate(Server server, int connections, Duration window) throws IOException {
        int threads = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, connections);
        Duration cpuBefore = server.cpuTime();
        String output = outputOf(new ProcessBuilder(
                command,
                "--threads=" + threads,
                "--connections=" + connections,
                "--duration=" + Math.ceilDiv(window.toMillis(), 1_000),
                "--timeout=60",
                "http://127.0.0.1:" + server.port() + "/hello"));
        return figures(output, server.cpuTime().minus(cpuBefore));
    }

    static Map<Metric, Double> figures(String output, Duration serverCpu) throws IOException {
        Matcher totals = TOTALS.matcher(output);
        if (!totals.find()
                || totals.group(1).equals("0")
                || ERRORS.matcher(output).find()) {
            throw new IOException("wrk did not get every answer:\n" + output);
        }
        return Map.of(
                Metric.REQUESTS,
                Double.parseDouble(totals.group(2)),
                Metric.SERVER_CPU,
                serverCpu.toNanos() / 1e3 / Long.parseLong(totals.group(1)));
    }

    private static String outputOf(ProcessBuilder command) throws IOException {
        try (var output = command.redirectErrorStream(true).start().inputReader()) {
            return output.readAllAsString();
        }
    }
}
