package dev.gosched.internal.sched;

import org.jspecify.annotations.Nullable;

/**
 * Watches a scheduler. Calls come from whichever thread acts, mostly from inside an M's gate, so a listener must not
 * block, enter a monitor that others use, throw, or call back into the scheduler.
 */
public interface SchedulerListener {
    /** Why a G joined a queue. */
    enum Cause {
        SPAWNED,
        WOKEN,
        YIELDED,
        /** Another G took its place in {@code runnext}. */
        DISPLACED,
        /** Its P's ring was full. */
        OVERFLOWED,
        /** A P took it from the global queue or from the preemptor. */
        SHARED,
        STOLEN,
        /** It was in {@code runnext} when the slice that it would have inherited ended. */
        SLICE_ENDED,
        /** Its P went out of service. */
        RETIRED,
        /** It went to the backlog, which counts as part of the global queue. */
        DEFERRED
    }

    /** Why a G left its M. */
    enum Stop {
        PARKED,
        YIELDED,
        /** It was preempted, and yielded at a channel operation, select or spawn. */
        PREEMPTED,
        ENDED
    }

    /** The G has joined the P's {@code runnext} if {@code first}, or else its ring. A null P means the global queue. */
    default void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {}

    /** Comes before each stolen G is reported as queued. */
    default void stole(Processor thief, Processor victim) {}

    /** The G starts or resumes; also when a preempted G that kept its M is given a P. */
    default void running(Machine m, Processor p, Goroutine g) {}

    default void stopped(Machine m, Goroutine g, Stop why) {}

    default void acquired(Machine m, Processor p) {}

    default void released(Machine m, Processor p) {}

    /** The M is blocked, or about to be, and has lost its P. The G is null if the M blocked between goroutines. */
    default void handedOff(Machine m, Processor p, @Nullable Goroutine g) {}

    /** The G has run for too long. Its M has lost its P. */
    default void preempted(Machine m, Goroutine g, long nanos) {}
}
