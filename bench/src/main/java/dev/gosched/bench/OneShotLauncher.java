package dev.gosched.bench;

import com.google.gson.Gson;
import dev.gosched.bench.Result.Status;
import dev.gosched.bench.workload.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a load once in a new process, for which hanging and running out of memory are results. */
record OneShotLauncher(Duration timeout, List<String> jvmOptions, GoLauncher go) implements Launcher {
    /** The status with which {@code -XX:+ExitOnOutOfMemoryError} ends a JVM. */
    private static final int OUT_OF_MEMORY = 3;

    @Override
    public Result measure(Case c, Column column) {
        if (column.peer() == Peer.GO && !go.isInstalled()) {
            return go.skipped(c, column);
        }
        try {
            Path output = Files.createTempFile("gosched-bench", ".out");
            try {
                return run(c, column, output);
            } finally {
                Files.delete(output);
            }
        } catch (IOException e) {
            return Result.unmeasured(c, column, Status.FAILED, e.toString());
        }
    }

    private Result run(Case c, Column column, Path output) throws IOException {
        ProcessBuilder command = column.peer() == Peer.GO ? go.command(c, List.of(Job.once(c))) : java(c, column);
        if (c.params().containsKey("oneCpu")) {
            String cpu = Load.status("Cpus_allowed_list").split("\\D", -1)[0];
            command.command().addAll(0, List.of("taskset", "--cpu-list", cpu));
        }
        long seconds = Math.min(timeout.toSeconds(), c.deadlineSeconds());
        Process process = command.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        boolean ended = process.onExit()
                .thenApply(_ -> true)
                .completeOnTimeout(false, seconds, TimeUnit.SECONDS)
                .join();
        int status = process.destroyForcibly().onExit().join().exitValue();
        List<String> lines = Files.readAllLines(output);
        if (!ended) {
            return Result.unmeasured(c, column, Status.HUNG, "still running after " + seconds + " s");
        }
        if (status != 0) {
            Status outcome = status == OUT_OF_MEMORY ? Status.OUT_OF_MEMORY : Status.FAILED;
            return Result.unmeasured(c, column, outcome, "exit status " + status + ": " + String.join("\n", lines));
        }
        lines.stream().filter(line -> !line.startsWith("{")).forEach(System.err::println);
        var runs = lines.stream().filter(line -> line.startsWith("{")).map(GoLauncher::metricsOf);
        return Result.measured(c, column, runs.toList());
    }

    /** It inherits no flag, so the stock scheduler runs as it does for a user, and a case can choose the collector. */
    private ProcessBuilder java(Case c, Column column) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-XX:+ExitOnOutOfMemoryError");
        if (!c.isUnchanged()) {
            command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
        }
        command.addAll(JvmLauncher.ownFlags(c, column, jvmOptions));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), OneShot.class.getName()));
        command.addAll(List.of(c.codeFor(column.peer()).name(), new Gson().toJson(Job.once(c))));
        return new ProcessBuilder(command);
    }
}
