package dev.gosched.testkit.internal.run;

import dev.gosched.Body;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What every trial of a simulation runs, and within which limits.
 *
 * @param timeout the limit on the real time of each trial
 * @param maxSteps where to stop the replay of a trial that ran out of real time
 */
public record Plan(Body body, Duration timeout, boolean plainFields, long maxSteps) {
    public Plan(Body body, Duration timeout, boolean plainFields) {
        this(body, timeout, plainFields, Long.MAX_VALUE);
    }

    /** A replay gets more real time, so that a busy machine does not make it seem to differ. */
    Plan toReplay(Failure failure) {
        long steps = failure.kind() == Failure.Kind.TIME_LIMIT ? failure.steps() : Long.MAX_VALUE;
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        return new Plan(body, Duration.ofNanos(nanos).multipliedBy(3).plusSeconds(10), plainFields, steps);
    }
}
