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

/** Builds {@code bench/go} on first use, and measures cases in one run of that program. */
final class GoLauncher implements SharingLauncher {
    /** A line of the program's output; {@code Run} in run.go. */
    private record Iteration(
            Map<Metric, Double> metrics, @Nullable List<Long> latencies) {}

    /** Where xsync.mod expects it. */
    private static final Path X_SYNC = Path.of("/usr/share/gocode/src/golang.org/x/sync");

    private final Path module = Path.of(System.getProperty("gosched.home", "."), "bench");
    private final String program =
            module.resolve("target/go-peer").toAbsolutePath().toString();
    private final Effort effort;
    private final String go;
    private @Nullable List<String> workloads;

    GoLauncher(Effort effort, String go) {
        this.effort = effort;
        this.go = go;
    }

    @Override
    public List<Result> measure(List<Case> cases, Column column) {
        return workloads != null || isInstalled()
                ? SharingLauncher.super.measure(cases, column)
                : cases.stream().map(c -> skipped(c, column)).toList();
    }

    @Override
    public boolean supports(Case c, Column column) throws IOException {
        return workloads().contains(c.workload());
    }

    @Override
    public List<Map<Metric, Double>> run(List<Case> cases, Column column) throws IOException {
        return linesOf(command(cases.getFirst(), Job.of(cases, Peer.GO, effort))).stream()
                .map(GoLauncher::metricsOf)
                .toList();
    }

    Result skipped(Case c, Column column) {
        return Result.unmeasured(c, column, Status.SKIPPED, "cannot run '" + go + "'; see --go");
    }

    ProcessBuilder command(Case c, List<Job> jobs) throws IOException {
        return command(c, "run", Long.toString(effort.timeout().toSeconds()), new Gson().toJson(jobs));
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

    static Map<Metric, Double> metricsOf(String line) {
        Iteration iteration = new Gson().fromJson(line, Iteration.class);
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
