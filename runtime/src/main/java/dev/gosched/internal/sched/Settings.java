package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.os.OsKind;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a scheduler is set up. docs/operating.md explains each setting.
 *
 * @param procs the number of Ps, or 0 to follow the processors that the JVM may use
 * @param maxThreads the most Ms there may be
 * @param slice nanoseconds that a goroutine may keep a P while others wait
 * @param idleTimeout nanoseconds after which idle Ms are released
 * @param directSwitch whether our primitives switch directly, or through the JDK's park and unpark
 * @param freeze whether a preempted goroutine is stopped where that is safe, or only loses its P
 * @param sysmon whether there is any preemption or hand-off
 */
public record Settings(
        int procs, int maxThreads, long slice, long idleTimeout, boolean directSwitch, boolean freeze, boolean sysmon) {
    /** The JDK's own limit on parallelism. */
    public static final int MAX_PROCS = 32_767;

    private static final int DEFAULT_MAX_THREADS = 10_000;
    private static final long DEFAULT_SLICE = 10_000_000;
    private static final long DEFAULT_IDLE_TIMEOUT = 60_000_000_000L;

    /** Throws {@link IllegalArgumentException}, naming the property, if one is wrong. */
    public static Settings fromSystemProperties() {
        return from(Source.SYSTEM);
    }

    public static Settings from(Source source) {
        var _ = OsKind.of(source.get(OsKind.SETTING)); // it is the same for every scheduler, and only checked here
        int jdkParallelism = source.number("jdk.virtualThreadScheduler.parallelism", MAX_PROCS, 0);
        return new Settings(
                source.number("gosched.procs", MAX_PROCS, jdkParallelism),
                source.number("gosched.maxThreads", Integer.MAX_VALUE, DEFAULT_MAX_THREADS),
                source.nanos("gosched.slice", DEFAULT_SLICE),
                source.nanos("gosched.idleTimeout", DEFAULT_IDLE_TIMEOUT),
                // A native agent that is loaded at start-up can track single frames, and expects the JDK's own switch.
                source.choice("gosched.switch", "direct", "park", true) && !Launch.hasNativeAgent(""),
                source.choice("gosched.preempt", "freeze", "detach", true),
                source.choice("gosched.sysmon", "true", "false", true));
    }

    /**
     * Reads named settings as typed values. Case and surrounding space are ignored, and a blank value counts as unset.
     */
    public interface Source {
        Source SYSTEM = new Source() {
            @Override
            public @Nullable String get(String name) {
                return System.getProperty(name);
            }
        };

        @Nullable
        String get(String name);

        default int number(String name, int max, int unset) {
            String text = text(name);
            if (text == null) return unset;
            try {
                int value = Integer.parseInt(text);
                if (value >= 1 && value <= max) return value;
            } catch (NumberFormatException notANumber) {
                // The exception below covers this case too.
            }
            throw invalid(name, "a whole number from 1 to " + max);
        }

        /** A positive duration such as {@code 200us} or {@code 1.5s}. */
        default long nanos(String name, long unset) {
            String text = text(name);
            if (text == null) return unset;
            Matcher parts =
                    Pattern.compile("(\\d*\\.?\\d+) *(ns|us|µs|μs|ms|s|m|h)").matcher(text);
            long nanos = parts.matches() ? (long) (Double.parseDouble(parts.group(1)) * nanosIn(parts.group(2))) : 0;
            if (nanos <= 0 || nanos > Duration.ofDays(365).toNanos()) {
                throw invalid(name, "a duration with its unit, such as 200us, 10ms or 1s, of at most a year");
            }
            return nanos;
        }

        default boolean choice(String name, String yes, String no, boolean unset) {
            String text = text(name);
            if (text == null) return unset;
            if (text.equals(yes) || text.equals(no)) return text.equals(yes);
            throw invalid(name, yes + " or " + no);
        }

        private @Nullable String text(String name) {
            String value = get(name);
            return value == null || value.isBlank() ? null : value.strip().toLowerCase(Locale.ROOT);
        }

        private IllegalArgumentException invalid(String name, String expected) {
            return new IllegalArgumentException(name + " must be " + expected + ", not \"" + get(name) + "\"");
        }

        private static long nanosIn(String unit) {
            return switch (unit) {
                case "ns" -> 1;
                case "ms" -> TimeUnit.MILLISECONDS.toNanos(1);
                case "s" -> TimeUnit.SECONDS.toNanos(1);
                case "m" -> TimeUnit.MINUTES.toNanos(1);
                case "h" -> TimeUnit.HOURS.toNanos(1);
                default -> TimeUnit.MICROSECONDS.toNanos(1);
            };
        }
    }
}
