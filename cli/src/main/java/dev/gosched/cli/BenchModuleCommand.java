package dev.gosched.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** A command of the bench module, which gets the whole command line and parses it itself, {@code --help} included. */
abstract class BenchModuleCommand implements Callable<Integer> {
    @Command(name = "bench", description = "Compares gosched with Go and the JVM's alternatives.")
    static final class Bench extends BenchModuleCommand {}

    @Command(name = "stress", description = "Runs the scheduler under long, hostile load.")
    static final class Stress extends BenchModuleCommand {}

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Unmatched
    List<String> accepted = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (!Home.IS_CHECKOUT) {
            throw new ParameterException(
                    spec.commandLine(),
                    spec.name() + " needs a checkout of gosched's sources, and " + Home.ROOT
                            + " is a distribution. Clone the repository and run its bin/gosched.");
        }
        new Jvm()
                .add("--sun-misc-unsafe-memory-access=allow") // JMH uses it.
                .add("-Dgosched.home=" + Home.ROOT, "-cp", Home.BENCH_JAR.toString(), "dev.gosched.bench.Main")
                .handOff(spec.root()
                        .commandLine()
                        .getParseResult()
                        .originalArgs()
                        .size());
        return ExitCode.OK;
    }
}
