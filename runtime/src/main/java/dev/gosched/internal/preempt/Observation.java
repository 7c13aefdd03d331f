package dev.gosched.internal.preempt;

import java.util.List;

/** What sysmon saw in one pass. The {@link Policy} writes its decisions into it, and it is used again for the next. */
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

    // Decided

    /** When the next pass is needed at the latest. */
    long nextPass;

    /** Whether short work may take a P from a job. */
    boolean mayCutIn;

    /** Whether all that is in the run queues goes to the backlog, so that what comes later can pass it. */
    boolean defersQueued;

    /** Whether Ms must ask before they run a goroutine from the run queues, since it may have to be deferred. */
    boolean screens;

    /** Whether short work is waiting and has all the Ps that it may, so that seeing it again calls for no pass at once. */
    boolean leavesShortWork;
}
