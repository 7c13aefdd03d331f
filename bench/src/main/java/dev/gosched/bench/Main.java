package dev.gosched.bench;

import dev.gosched.bench.stress.StressCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands of {@code bin/gosched} that measure or strain the runtime. */
@Command(
        name = "gosched",
        subcommands = {BenchCommand.class, StressCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true);
    }
}
