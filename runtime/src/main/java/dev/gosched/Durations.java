package dev.gosched;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

final class Durations {
    private Durations() {}

    /** Saturates, so that the longest duration never ends and the most negative one is over at once. */
    static long nanos(Duration duration) {
        return TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(duration, "the duration is null"));
    }
}
