package dev.gosched.internal.sched;

import dev.gosched.internal.queue.LocalRunQueue;
import org.jspecify.annotations.Nullable;

/**
 * What thieves have seen of the work on a P. It is <em>fine</em> while its goroutines wake one another and do little else
 * than use channels and switch. Split across two cores, such goroutines spend longer fetching each other's cache lines than
 * they save, so thieves leave them together. Anything coarser is worth sharing at once.
 *
 * <p>All of this is a hint, written by any thief. The lookout of the idle protocol bounds the harm of a wrong one.
 */
final class Grain {
    // About the cost of moving two cache lines between cores. A channel operation enters the gate once, and a switch
    // twice.
    private static final long FINE_NANOS_PER_ENTRY = 200;
    private static final long SHORTEST_LOOK_NANOS = 3_000;
    // A longer queue is worth sharing however fine its work.
    private static final int MAX_QUEUE = 128;
    private static final long MAX_WAIT_NANOS = 50_000;

    private final LocalRunQueue<?> queue;
    private volatile boolean fine;

    // Of the last look.
    private long lookedAt;
    private @Nullable Object machine;
    private long entries;
    private int handOffs;
    private long handedOffAt;
    private boolean known;

    private int mark;
    private long markedAt;

    Grain(LocalRunQueue<?> queue) {
        this.queue = queue;
    }

    boolean isFine() {
        return fine;
    }

    /** Whether thieves leave its queue to the lookout. */
    boolean staysTogether() {
        return fine && queue.size() <= MAX_QUEUE;
    }

    /** The P has changed hands. */
    void forget() {
        if (fine) fine = false;
    }

    boolean isDueALook(long now) {
        return now - lookedAt >= SHORTEST_LOOK_NANOS;
    }

    /** Whether the last two looks were close enough to tell. */
    boolean isKnown(long now) {
        return known && now - lookedAt <= MAX_WAIT_NANOS;
    }

    /** Compares the counts of the P and its M with those at the last look. */
    void look(long now, Object machineNow, long entriesNow, int handOffsNow) {
        if (handOffsNow != handOffs) handedOffAt = now;
        known = machineNow == machine && now - lookedAt <= MAX_WAIT_NANOS;
        boolean isFine =
                (entriesNow - entries) * FINE_NANOS_PER_ENTRY > now - lookedAt && now - handedOffAt <= MAX_WAIT_NANOS;
        if (isFine && (!fine || queue.hasPassed(mark))) {
            mark = queue.mark();
            markedAt = now;
        }
        if (known && isFine != fine) fine = isFine;
        lookedAt = now;
        machine = machineNow;
        entries = entriesNow;
        handOffs = handOffsNow;
    }

    /** Whether something has sat in the ring since an earlier look, behind a chain that keeps to {@code runnext}. */
    boolean isOverdue(long now) {
        return now - markedAt > MAX_WAIT_NANOS && !queue.hasPassed(mark);
    }
}
