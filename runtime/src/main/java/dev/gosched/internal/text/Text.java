package dev.gosched.internal.text;

import java.time.Duration;
import java.util.Locale;

/** Values as the reports print them. */
public final class Text {
    private Text() {}

    /** Replaces control characters, so that a name from the program cannot forge a line or control a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }

    public static String quoted(String name) {
        return '"' + printable(name) + '"';
    }

    public static String of(Duration duration) {
        long nanos = duration.toNanos();
        if (nanos < 1_000_000) return format("%.1fus", nanos / 1e3);
        if (nanos < 1_000_000_000) return format("%.1fms", nanos / 1e6);
        return duration.toMinutes() < 2 ? format("%.1fs", nanos / 1e9) : duration.toMinutes() + " minutes";
    }

    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    public static String count(long count, String noun) {
        return format("%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    @SuppressWarnings("AnnotateFormatMethod") // the runtime depends on no annotation library but JSpecify
    public static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
