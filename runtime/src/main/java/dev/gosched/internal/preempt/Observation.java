package dev.gosched.internal.preempt;

import java.util.List;

/** What sysmon saw in one pass. The {@link Policy} writes its decisions into it, and it is used again for the next. */
final class Observation {
    long now;

    /** The time since the last pass. */
    long elapsed;

    List<? extends ProcessorView> processors = List.of();
    int idleProcessors;
    int globalQueue;

    /** How many Ms are idle or can still be started. */
    int spareThreads;

    /** Decided: when the next pass is needed at the latest. */
    long nextPass;
}
