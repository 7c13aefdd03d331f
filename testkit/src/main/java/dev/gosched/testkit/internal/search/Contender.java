package dev.gosched.testkit.internal.search;

import org.jspecify.annotations.Nullable;

/** Something that a {@link Search} can choose to go next. */
public abstract class Contender {
    /** The lowest rank goes first. NaN means that it has none yet. */
    double rank = Double.NaN;

    boolean queued;

    /** The object that its next step touches, or null if that is unknown. */
    protected abstract @Nullable Object subject();

    /** Whether it seems to be waiting in a loop for another to act. */
    protected abstract boolean spins();
}
