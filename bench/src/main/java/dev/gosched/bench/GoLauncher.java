package dev.gosched.bench;

import com.google.gson.Gson;
import dev.gosched.bench.Result.Status;
import dev.gosched.bench.workload.Latencies;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds {@code bench/go} on first use, and measures a case in one run of that program. */
final class GoLauncher implements Launcher {
    /** The program's argument; {@code job} in main.go. */
    private record Job(
            String workload, Map<String, Integer> params, long warmupMillis, int iterations, long timeoutSeconds) {}

    /** A line of the program's output; {@code Run} in run.go. */
    private record Iteration(
            Map<Metric, Double> metrics, @Nullable List<Long> latencies) {}

    /** Where xsync.mod expects it. */
    private static final Path X_SYNC = Path.of("/usr/share/gocode/src/golang.org/x/sync");

    private final Path module = Path.of(System.getProperty("gosched.home", "."), "bench");
    private final String program =
            module.resolve("target/go-peer").toAbsolutePath().toString();
    private final Gson gson = new Gson();
    private final Effort effort;
    private final String go;
    private @Nullable List<String> workloads;

    GoLauncher(Effort effort, String go) {
        this.effort = effort;
        this.go = go;
    }

    @Override
    public Result measure(Case c, Column column) {
        if (workloads == null && !isInstalled()) {
            return skipped(c, column);
        }
        try {
            if (!workloads().contains(c.workload())) {
                return Result.unmeasured(c, column, Status.UNSUPPORTED, "");
            }
            return Result.measured(
                    c, column, run(c).stream().map(this::metricsOf).toList());
        } catch (IOException e) {
            return Result.unmeasured(c, column, Status.FAILED, e.toString());
        }
    }

    Result skipped(Case c, Column column) {
        return Result.unmeasured(c, column, Status.SKIPPED, "cannot run '" + go + "'; see --go");
    }

    /** The program, built if need be, with the case's number of Ps. */
    ProcessBuilder command(Case c, String... arguments) throws IOException {
        workloads();
        var command = new ProcessBuilder(program);
        command.command().addAll(List.of(arguments));
        if (c.procs() > 0) {
            command.environment().put("GOMAXPROCS", Integer.toString(c.procs()));
        }
        return command;
    }

    boolean isInstalled() {
        try {
            return !linesOf(new ProcessBuilder(go, "version")).isEmpty();
        } catch (IOException notRunnable) {
            return false;
        }
    }

    private List<String> workloads() throws IOException {
        if (workloads == null) {
            String source = module.resolve("go").toString();
            var build = new ProcessBuilder(go, "build", "-C", source, "-buildvcs=false", "-o", program);
            if (Files.isDirectory(X_SYNC)) {
                build.command().addAll(List.of("-tags=xsync", "-modfile=xsync.mod"));
            }
            linesOf(build);
            workloads = linesOf(new ProcessBuilder(program, "list"));
        }
        return workloads;
    }

    private List<String> run(Case c) throws IOException {
        var job = new Job(
                c.workload(),
                c.params(),
                effort.warmup().toMillis(),
                effort.iterations(),
                effort.timeout().toSeconds());
        return linesOf(command(c, "run", gson.toJson(job)));
    }

    private Map<Metric, Double> metricsOf(String line) {
        Iteration iteration = gson.fromJson(line, Iteration.class);
        var metrics = new EnumMap<Metric, Double>(iteration.metrics());
        if (iteration.latencies() != null) {
            var latencies = new Latencies();
            iteration.latencies().forEach(latencies::add);
            metrics.putAll(latencies.percentiles());
        }
        return metrics;
    }

    private static List<String> linesOf(ProcessBuilder command) throws IOException {
        Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (var output = process.inputReader()) {
            List<String> lines = output.readAllLines();
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new IOException(String.join(" ", command.command()) + " exited with " + status);
            }
            return lines;
        }
    }
}
