package dev.gosched.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The commands that look into a running program. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class WatchCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help message and exit.")
    boolean help;

    @Parameters(index = "0", paramLabel = "PID", description = "The id of a process of yours that runs gosched.")
    long pid;

    abstract void check();

    abstract void watch(Target target) throws Target.Unanswered, IOException;

    @Override
    public final Integer call() {
        check();
        try (Target target = Target.call(pid)) {
            watch(target);
            return ExitCode.OK;
        } catch (Target.Unanswered | IOException e) {
            spec.commandLine().getErr().println("gosched: " + e.getMessage());
            return ExitCode.SOFTWARE;
        }
    }

    @Command(name = "dump", description = "Prints the goroutines of a running program.")
    static final class Dump extends WatchCommand {
        @Option(names = "--leaks", description = "Only those that nothing can wake. Takes a full collection.")
        boolean leaks;

        @Option(names = "--blame", description = "Instead, the code that was preempted or blocked its M.")
        boolean blame;

        @Option(names = "--json", description = "Print JSON instead of text.")
        boolean json;

        @Override
        void check() {
            if (leaks && blame) throw new ParameterException(spec.commandLine(), "give --leaks or --blame, not both");
        }

        @Override
        void watch(Target target) throws Target.Unanswered {
            System.out.print(target.ask((leaks ? "leaks" : blame ? "blame" : "dump") + (json ? " json" : "")));
        }
    }

    @Command(name = "top", description = "Shows the scheduler of a running program, live.")
    static final class Top extends WatchCommand {
        private static final String CLEAR_SCREEN = "\033[H\033[2J";

        @Option(
                names = {"-d", "--delay"},
                paramLabel = "SECONDS",
                description = "The time between screens. Default: 1.")
        double delay = 1;

        @Option(
                names = {"-n", "--count"},
                paramLabel = "N",
                description = "Stop after this many screens.")
        long count = Long.MAX_VALUE;

        @Option(names = "--json", description = "Print each screen as one line of JSON.")
        boolean json;

        @Override
        void check() {
            if (!(delay >= 0.1 && delay <= 60)) {
                throw new ParameterException(spec.commandLine(), "--delay must be from 0.1 to 60 seconds");
            }
            if (count < 1) throw new ParameterException(spec.commandLine(), "--count must be at least 1");
        }

        @Override
        @SuppressWarnings("SystemConsoleNull") // since JDK 25 there is a console only on a terminal
        void watch(Target target) throws Target.Unanswered {
            boolean onTerminal = System.console() != null;
            for (long shown = 0; shown < count && !System.out.checkError(); shown++) {
                String screen = target.ask((json ? "top json " : "top ") + Math.round(delay * 1e9));
                System.out.print((json ? "" : onTerminal ? CLEAR_SCREEN : shown > 0 ? "\n" : "") + screen);
            }
        }
    }
}
