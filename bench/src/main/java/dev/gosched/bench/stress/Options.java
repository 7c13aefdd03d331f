package dev.gosched.bench.stress;

import dev.gosched.Go;
import dev.gosched.bench.Agent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The stress run's command line, which each of its JVMs reads too. */
final class Options {
    private static final Duration DEFAULT_DURATION = Duration.ofMinutes(2);

    @Option(names = "--duration", paramLabel = "TIME", converter = Time.class, description = "A goal, such as 30m.")
    private @Nullable Duration duration;

    @Option(names = "--operations", paramLabel = "N", description = "A goal: sends, receives, spawns and the like.")
    long operations;

    @Option(names = "--preemptions", paramLabel = "N", description = "A goal.")
    long preemptions;

    @Option(names = "--procs", paramLabel = "N", description = "The number of Ps. Default: the runtime's.")
    @Nullable
    Integer procs;

    @Option(
            names = "--setup",
            split = ",",
            paramLabel = "NAME",
            description = "Any of ${COMPLETION-CANDIDATES}, each in a JVM of its own. Default: all, side by side.")
    Set<Setup> setups = EnumSet.allOf(Setup.class);

    @Option(names = "--jar", paramLabel = "FILE", description = "The gosched.jar to strain. Default: this checkout's.")
    Path jar = Agent.locationOf(Go.class);

    @Option(names = "--seed", paramLabel = "N", description = "Fixes the load's choices, though not its timing.")
    long seed = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

    @Option(names = "--slice", paramLabel = "TIME", converter = Time.class, description = "Default: 200us.")
    Duration slice = Duration.ofNanos(200_000);

    @Option(names = "--round", paramLabel = "TIME", converter = Time.class, description = "Default: 2s.")
    Duration roundLength = Duration.ofSeconds(2);

    @Option(
            names = "--patience",
            paramLabel = "TIME",
            converter = Time.class,
            description = "A round that is this late has stalled. Default: 60s.")
    Duration patience = Duration.ofSeconds(60);

    @Option(names = "--without", split = ",", paramLabel = "NAME", description = "Any of ${COMPLETION-CANDIDATES}.")
    Set<Strain> without = EnumSet.noneOf(Strain.class);

    @Option(names = "--in-order", description = "Keeps the scheduler's usual order, which is otherwise randomised.")
    boolean inOrder;

    Duration duration() {
        if (duration != null) return duration;
        return operations > 0 || preemptions > 0 ? Duration.ZERO : DEFAULT_DURATION;
    }

    /** Reads a positive number with its unit. */
    static final class Time implements ITypeConverter<Duration> {
        private static final Pattern FORM = Pattern.compile("(\\d*\\.?\\d+) *(\\D+)");
        private static final Map<String, Double> NANOS =
                Map.of("ns", 1.0, "us", 1e3, "µs", 1e3, "ms", 1e6, "s", 1e9, "m", 60e9, "h", 3600e9);

        @Override
        public Duration convert(String text) {
            Matcher parts = FORM.matcher(text);
            double nanos =
                    parts.matches() ? Double.parseDouble(parts.group(1)) * NANOS.getOrDefault(parts.group(2), 0.0) : 0;
            if (nanos < 1) throw new TypeConversionException(text + " is not a time such as 200us, 2s or 30m");
            return Duration.ofNanos((long) nanos);
        }
    }
}
