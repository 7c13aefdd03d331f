package dev.gosched.internal.preempt;

import dev.gosched.internal.sched.Machine;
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
        /** Make a job of its goroutine, which runs on. */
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

    /** For how long goroutines have been passing it on through {@code runnext}; 0 if they have not. */
    long chainFor;

    int queued;
    long nextTimer;

    /** Whether it is to go out of service. */
    boolean retiring;

    /** The job that it runs, and the CPU time that this has used since the last pass. */
    @Nullable
    Job job;

    long jobProgress;

    // Decided

    Action action = Action.NONE;

    /** Requests for its M to serve between two goroutines; see {@code Processor}. */
    boolean endsChain;

    boolean servesJob;

    /** Its M, in a real scheduler. */
    @Nullable
    Machine machine() {
        return null;
    }

    /** The total CPU time of that M. */
    long cpuTime() {
        return -1;
    }
}
