package dev.gosched.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;

/** The entry point that {@code bin/gosched} starts. */
@Command(
        name = "gosched",
        description = "Go's G-M-P scheduler for the JVM.",
        mixinStandardHelpOptions = true,
        versionProvider = Gosched.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            RunCommand.class,
            WatchCommand.Dump.class,
            WatchCommand.Top.class,
            TraceCommand.class,
            SteerCommand.Group.class,
            SteerCommand.Goroutine.class,
            BenchModuleCommand.Bench.class,
            BenchModuleCommand.Stress.class
        })
public final class Gosched {
    private Gosched() {}

    public static void main(String[] args) {
        CommandLine commands = new CommandLine(new Gosched())
                .setExpandAtFiles(false)
                .setStopAtPositional(true)
                .setParameterExceptionHandler(Gosched::refuse);
        for (CommandLine command : commands.getSubcommands().values()) {
            // Options may follow a PID, unlike a program, which has its own.
            if (command.getCommand() instanceof WatchCommand) command.setStopAtPositional(false);
        }
        System.exit(commands.execute(args));
    }

    private static int refuse(ParameterException problem, String[] args) {
        CommandLine command = problem.getCommandLine();
        command.getErr().println("gosched: " + problem.getMessage());
        if (command.getParent() == null) {
            command.usage(command.getErr());
        }
        return CommandLine.ExitCode.USAGE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"gosched " + Gosched.class.getPackage().getImplementationVersion()};
        }
    }
}
