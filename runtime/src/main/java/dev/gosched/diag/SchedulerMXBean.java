package dev.gosched.diag;

/**
 * The scheduler's live figures. Totals count from its start. The bean is registered as {@value #NAME} within a second of
 * the process's first use of JMX.
 */
public interface SchedulerMXBean {
    String NAME = "dev.gosched:type=Scheduler";

    int getProcs();

    int getIdleProcs();

    /** Ms, whatever they are doing. */
    int getThreads();

    int getIdleThreads();

    long getGoroutines();

    int getGlobalQueue();

    /** The goroutines that wait for each P. */
    int[] getLocalQueues();

    /** Preempted goroutines that wait for a P. */
    int getPreemptedQueue();

    long getSpawned();

    /** Times that a goroutine was started or resumed, or a P changed hands. */
    long getSwitches();

    long getSteals();

    /** Times that a P was taken from a blocked M. */
    long getHandOffs();

    long getPreemptions();

    /** Whether a preempted goroutine is stopped, or only loses its P. */
    boolean isFreezingHogs();

    /**
     * The median time from runnable to running over the last minute, or 0 if there is no sample. Sampling begins with the
     * first call for a latency, and ends three minutes after the last.
     */
    long getLatencyP50Nanos();

    long getLatencyP99Nanos();

    long getLatencyMaxNanos();

    /** See {@link Diagnostics#dumpText}. */
    String dump();
}
