package dev.gosched.internal.preempt;

import java.util.List;

/**
 * What sysmon saw in one pass. The {@link Policy} writes its decisions into it. One instance is reused for every pass.
 */
final class Observation {
    long now;

    /** The time since the last pass. */
    long elapsed;

    List<? extends ProcessorView> processors = List.of();
    int idleProcessors;

    /** The length of the global queue, and for how long its oldest goroutine has been there. */
    int globalQueue;

    long globalWait;

    /** How many Ms are idle or can still be started. */
    int spareThreads;

    /** How many Ms have lost their P while waiting inside the JVM, and wait there still. */
    int waitsInJvm;

    long heapUsed;
    long heapLimit;
    boolean canFreeze;

    // The policy's decisions

    /** When the next pass is needed at the latest. */
    long nextPass;

    /** Whether short work may take a P from a job. */
    boolean mayCutIn;

    /** Whether to move everything in the run queues to the backlog, so that later arrivals can go first. */
    boolean defersQueued;

    /** Whether Ms must ask before they run a goroutine from the run queues, since it may have to be deferred. */
    boolean screens;

    /**
     * Whether short work waits although it has all the Ps that it is allowed, so another pass at once would not help.
     */
    boolean leavesShortWork;

    /** How many preempted jobs may run on without a P, as long as they are {@linkplain Job#isYoung young}. */
    int mostRunningOn;
}
