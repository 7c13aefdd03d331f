package dev.gosched.diag;

import java.util.List;
import java.util.Map;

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
     * The median time from runnable to running over the last minute, or 0 if there is no sample. A goroutine that is still
     * waiting counts with its wait so far. Sampling begins with the first call for a latency, and ends three minutes after
     * the last.
     */
    long getLatencyP50Nanos();

    long getLatencyP99Nanos();

    long getLatencyMaxNanos();

    /** The sampled waits that have ended, since sampling first began. */
    List<LatencyBucket> getLatencyHistogram();

    /** For how long the oldest runnable goroutine has been waiting for a P, or 0 if none is. It needs no sampling. */
    long getOldestRunnableNanos();

    /** By name. The group {@code default} is always there. */
    Map<String, CpuGroupInfo> getCpuGroups();

    /** One group. Throws {@link IllegalArgumentException} if there is none of that name. */
    CpuGroupInfo cpuGroup(String name);

    /** See {@link Diagnostics#dumpText}. */
    String dump();
}
