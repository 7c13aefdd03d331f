package dev.gosched.testkit.internal.run;

import org.jspecify.annotations.Nullable;

/**
 * How a trial failed.
 *
 * @param steps how many steps it had taken
 * @param fingerprint a hash of those steps
 */
public record Failure(
        int seed, Kind kind, String report, @Nullable Throwable cause, long steps, long fingerprint) {
    /** What decided the failure. */
    public enum Kind {
        /** The seed alone should have. */
        SEED,
        /** The limit on real time, which stops each run of the seed at another step. */
        TIME_LIMIT,
        /** Something that the kit does not control. */
        OUTSIDE
    }

    boolean isRepeatedBy(@Nullable Failure replay) {
        return replay != null
                && replay.kind == kind
                && replay.fingerprint == fingerprint
                && typeOf(replay.cause) == typeOf(cause);
    }

    private static @Nullable Class<?> typeOf(@Nullable Throwable cause) {
        return cause == null ? null : cause.getClass();
    }

    Failure adding(String paragraph) {
        return new Failure(seed, kind, report + "\n\n" + paragraph, cause, steps, fingerprint);
    }
}
