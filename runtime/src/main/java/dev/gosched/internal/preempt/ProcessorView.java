package dev.gosched.internal.preempt;

import org.jspecify.annotations.Nullable;

/** One P in an {@link Observation}. */
class ProcessorView {
    enum Activity {
        IDLE,
        /** It has run another goroutine since the last pass. */
        SWITCHING,
        /** It has the same goroutine as at the last pass, and that is using the CPU or waiting for a core. */
        COMPUTING,
        /** It has the same goroutine as at the last pass, and that has blocked its M. */
        BLOCKED
    }

    enum Action {
        NONE,
        /** Take the P from its blocked M. */
        HAND_OFF,
        /** Take the P from its blocked M, and give it to the next job, which is still on its own M. */
        HAND_OFF_TO_JOB,
        /** Make a job of its goroutine, which keeps running. */
        ENROL,
        /** Take the P from its job, for the goroutines in the run queues. */
        PREEMPT_FOR_QUEUES,
        /** Take the P from its job, for the next job. */
        PREEMPT_FOR_JOB
    }

    Activity activity = Activity.IDLE;

    /** For how long its present goroutine has held it, and how much CPU time that has used; negative if not measured. */
    long heldFor;

    long cpuOfRun;

    /** For how long its goroutines have shared one slice through {@code runnext}; 0 if they have not. */
    long chainFor;

    /** How many goroutines it has run since the last pass. */
    long dispatched;

    /** The length of its queue, and for how long the oldest goroutine has been there. */
    int queued;

    long queueWait;

    /** Whether its blocked M waits inside the JVM, as for a class initialiser, and not in a native call. */
    boolean waitsInJvm;

    /** The group of its present goroutine, if groups are in use. */
    @Nullable
    Share share;

    long nextTimer;

    /** Whether it is to go out of service. */
    boolean retiring;

    /** The job that it runs, and the CPU time and the bytes that this has used since the last pass. */
    @Nullable
    Job job;

    long jobProgress;
    long jobAllocation;

    // The policy's decisions

    Action action = Action.NONE;

    /** Requests for its M to serve between two goroutines; see {@code Processor}. */
    boolean endsChain;

    boolean servesJob;
    boolean takesGlobalShare;

    /** Another P whose due timers it should run, and how many of that P's goroutines it should take. */
    @Nullable
    ProcessorView helps;

    int helpCount;

    /** For how long short work has been waiting on this P, or -1 if none is. */
    final long waitAt(long now) {
        long timer = nextTimer <= now ? now - nextTimer : -1;
        return Math.max(timer, queued > 0 ? queueWait : -1);
    }
}
