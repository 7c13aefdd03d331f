package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The commands that change a running program. The program checks names and ranges, as it does for its own code. */
abstract class SteerCommand extends WatchCommand {
    abstract String request();

    @Override
    final void watch(Target target) throws Target.Unanswered {
        System.out.print(target.ask(request()));
    }

    /** A name as one word of a request. */
    static String encoded(String name) {
        return URLEncoder.encode(name, UTF_8);
    }

    @Command(name = "group", description = "Sets the weight or the limit of a CPU group, which is made if need be.")
    static final class Group extends SteerCommand {
        @Parameters(index = "1", paramLabel = "NAME", description = "The group.")
        String name = "";

        @Option(names = "--weight", paramLabel = "N", description = "Its share of contended Ps, from 1 to 10000.")
        @Nullable
        Integer weight;

        @Option(names = "--limit", paramLabel = "CORES", description = "The most that it may use.")
        @Nullable
        Double limit;

        @Option(names = "--no-limit", description = "Lift its limit.")
        boolean lifts;

        @Override
        void check() {
            if (lifts && limit != null)
                throw new ParameterException(spec.commandLine(), "give --limit or --no-limit, not both");
            if (lifts) limit = Double.POSITIVE_INFINITY;
            if (weight == null && limit == null)
                throw new ParameterException(spec.commandLine(), "give --weight, --limit or --no-limit");
        }

        @Override
        String request() {
            return "group " + encoded(name) + " " + Objects.toString(weight, "-") + " " + Objects.toString(limit, "-");
        }
    }

    @Command(name = "goroutine", description = "Moves a goroutine to another CPU group, or interrupts it.")
    static final class Goroutine extends SteerCommand {
        @Parameters(index = "1", paramLabel = "ID", description = "Its id, as top and dump show it.")
        long id;

        @Option(names = "--move", paramLabel = "GROUP", description = "Move it to this group, which must exist.")
        @Nullable
        String group;

        @Option(names = "--interrupt", description = "Interrupt its thread.")
        boolean interrupts;

        @Override
        void check() {
            if (interrupts == (group != null))
                throw new ParameterException(spec.commandLine(), "give either --move or --interrupt");
        }

        @Override
        String request() {
            return group == null ? "interrupt " + id : "move " + encoded(group) + " " + id;
        }
    }
}
