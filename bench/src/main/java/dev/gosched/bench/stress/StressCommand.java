package dev.gosched.bench.stress;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the {@link Load} of each setup in a JVM of its own, so that a crash is reported like any other failure. */
@Command(
        name = "stress",
        description = "Runs the scheduler under hostile load until every goal is reached, and checks that nothing"
                + " crashes, stalls, leaks or gets lost. The default goal is 2 minutes. Needs a C compiler, cc.",
        sortOptions = false)
public final class StressCommand implements Callable<Integer> {
    @Mixin
    private Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    @SuppressWarnings("UnusedVariable") // Picocli reads it.
    private boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    private final long start = System.nanoTime();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!Files.isRegularFile(options.jar))
            throw new ParameterException(spec.commandLine(), "--jar: " + options.jar + " is not a file");
        PrintWriter out = spec.commandLine().getOut();
        List<String> arguments = spec.root().commandLine().getParseResult().expandedArgs();
        Path probe = Toolchain.compileProbe();
        var jvms = new Jvms(options, arguments.subList(1, arguments.size()), probe, out);
        out.printf("seed %d, %s, with %s%n", options.seed, options.jar, jvms.heapChecks);

        var threads = Executors.newCachedThreadPool();
        try {
            var ends = new ExecutorCompletionService<Boolean>(threads);
            for (Setup setup : options.setups) ends.submit(() -> run(setup, jvms));
            for (int left = options.setups.size(); left > 0; left--) ends.take().get();
        } catch (ExecutionException e) {
            out.printf("FAILED after %,d s with seed %d: %s%n", elapsed().toSeconds(), options.seed, e.getCause());
            return ExitCode.SOFTWARE;
        } finally {
            threads.shutdownNow();
            threads.close();
        }
        out.printf("every setup passed, in %,d s%n", elapsed().toSeconds());
        return ExitCode.OK;
    }

    private boolean run(Setup setup, Jvms jvms) throws IOException, InterruptedException {
        long seed = options.seed;
        do {
            jvms.run(setup, seed++);
        } while (setup == Setup.LATE && elapsed().compareTo(options.duration()) < 0);
        return true;
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
