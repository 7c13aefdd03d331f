package dev.gosched.internal.sched;

import dev.gosched.internal.queue.LocalRunQueue;

/**
 * What thieves have seen of a P. It is <em>brisk</em> while its goroutines wake one another every few microseconds or
 * faster. Those run several times slower split across two cores, so thieves leave them together, and take only what has
 * been left waiting.
 *
 * <p>All of this is a hint, written by any thief. The lookout of the idle protocol bounds the harm of a wrong one.
 */
final class Pace {
    // A G that wakes another often parks within this time.
    private static final long GRACE_NANOS = 4_000;

    // A P that was brisk at the last look gets longer, since splitting its Gs up is hard to undo.
    private static final long BRISK_GRACE_NANOS = 30_000;

    private static final int BRISK_HAND_OFFS = 2;
    private static final int PAUSES_BETWEEN_LOOKS = 32;

    // A longer queue is worth sharing however fast it moves.
    private static final int MAX_QUEUE = 128;

    private static final long MAX_WAIT_NANOS = 50_000;

    /** Counted by the P's holder: goroutines run, and times that a running one made another runnable. */
    int dispatches;

    int handOffs;

    private final LocalRunQueue<?> queue;
    private volatile boolean brisk;
    private int mark;
    private long markedAt;

    Pace(LocalRunQueue<?> queue) {
        this.queue = queue;
    }

    boolean isBrisk() {
        return brisk;
    }

    /** Whether thieves leave its queue to the lookout. */
    boolean isKeepingUp() {
        return brisk && queue.size() <= MAX_QUEUE;
    }

    void forget() {
        if (brisk) brisk = false;
    }

    /** Watches the P for some microseconds. */
    void observe() {
        boolean wasBrisk = brisk;
        long start = System.nanoTime();
        boolean isBrisk = handsOffBefore(start + (wasBrisk ? BRISK_GRACE_NANOS : GRACE_NANOS));
        if (isBrisk && (!wasBrisk || queue.hasPassed(mark))) {
            mark = queue.mark();
            markedAt = start;
        }
        if (isBrisk != wasBrisk) brisk = isBrisk;
    }

    /** Whether something has sat in the ring since an earlier look, behind a chain that keeps to {@code runnext}. */
    boolean isOverdue() {
        return System.nanoTime() - markedAt > MAX_WAIT_NANOS && !queue.hasPassed(mark);
    }

    private boolean handsOffBefore(long deadline) {
        int dispatchesBefore = dispatches;
        int handOffsBefore = handOffs;
        while (queue.size() <= MAX_QUEUE && System.nanoTime() - deadline < 0) {
            for (int i = 0; i < PAUSES_BETWEEN_LOOKS; i++) Thread.onSpinWait();
            if (Math.min(dispatches - dispatchesBefore, handOffs - handOffsBefore) >= BRISK_HAND_OFFS) return true;
        }
        return false;
    }
}
