package dev.gosched.internal.observe.trace;

import org.jspecify.annotations.Nullable;

/**
 * One change to the picture of Gs, Ms and Ps. A G is in exactly one place at a time. An absent P or M is -1.
 *
 * @param time nanoseconds since the start of the trace
 * @param m the M that the G is on or, when the G joins a queue, the one that put it there
 * @param why how it came about, or what a waiting G waits for
 * @param victim for a steal, the P that lost goroutines
 * @param waker for a wake-up by a thread that is no M, the name of that thread
 */
record Step(long time, Kind kind, @Nullable G g, int p, int m, String why, int victim, String waker) {
    Step(long time, Kind kind, @Nullable G g, int p, int m, String why) {
        this(time, kind, g, p, m, why, -1, "");
    }

    /** The order is part of the page's format: see {@code Kind} in model.js. */
    enum Kind {
        // The G moves to this place.
        RUN_NEXT,
        LOCAL_QUEUE,
        GLOBAL_QUEUE,
        PREEMPTED_QUEUE,
        RUNNING,
        /** In a call that blocks its M, which keeps the P until the hand-off. */
        BLOCKED,
        /** Preempted, and still on its M, which has no P. */
        PREEMPTED,
        WAITING,
        ENDED,

        // No G moves.
        ACQUIRE,
        RELEASE,
        /** A blocked M loses its P. */
        HAND_OFF,
        STEAL;

        boolean isQueue() {
            return compareTo(PREEMPTED_QUEUE) <= 0;
        }

        boolean isOnM() {
            return this == RUNNING || this == BLOCKED || this == PREEMPTED;
        }

        boolean movesG() {
            return compareTo(ENDED) <= 0;
        }
    }

    /** A goroutine. While a step is being passed on, its place is still the one before that step. */
    static final class G {
        final long id;

        /** Counts from 0, in order of appearance. */
        final int index;

        String name = "";
        String origin = "";
        String group = Traits.DEFAULT_GROUP;

        /** Null until it first moves. */
        @Nullable
        Kind place;

        int p = -1;
        int m = -1;

        G(long id, int index) {
            this.id = id;
            this.index = index;
        }

        String label() {
            return name.isEmpty() ? "G" + id : "G" + id + " " + name;
        }
    }

    /** An M, as far as the steps have come. */
    static final class M {
        final int number;
        int p = -1;

        @Nullable
        G g;

        /** Whether its G has left, and is about to be queued. */
        boolean yielded;

        /** Whether it has lost its P, and no step has said so yet. */
        boolean losesP;

        /** The P that it has stolen from, if no step has said so yet. */
        int victim = -1;

        M(int number) {
            this.number = number;
        }
    }
}
