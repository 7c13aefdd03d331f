package dev.gosched.internal.sched;

/**
 * A scheduler's gauges and running totals. They are read one by one while it runs, so they need not add up exactly.
 *
 * @param threads Ms, whatever they are doing
 * @param globalQueue includes the backlog
 * @param oldestWait for how many nanoseconds the oldest runnable goroutine has been waiting
 * @param preempted preempted goroutines that are waiting for a P
 * @param frozen how many of the preempted are frozen on their Ms
 * @param timesFrozen how many preemptions have frozen a goroutine
 * @param freezes whether a preempted goroutine is stopped, or only loses its P
 */
public record SchedulerStats(
        int procs,
        int idleProcs,
        int threads,
        int spinningThreads,
        int idleThreads,
        long goroutines,
        int globalQueue,
        long localQueues,
        int preempted,
        int frozen,
        long spawned,
        long dispatches,
        long steals,
        long handOffs,
        long preemptions,
        long timesFrozen,
        boolean freezes,
        long oldestWait) {}
