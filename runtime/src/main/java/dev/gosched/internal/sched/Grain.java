package dev.gosched.internal.sched;

import dev.gosched.internal.queue.LocalRunQueue;
import org.jspecify.annotations.Nullable;

/**
 * Measures how much work a P's goroutines do between switches, so that thieves (Ms that look for work to steal) can
 * tell whether stealing pays. The work is <em>fine</em> while the goroutines wake one another and do little else. Split
 * across two cores, they would lose more time to cache misses than they gain, so thieves leave them together. Coarser
 * work is stolen at once.
 *
 * <p>Any thief writes these fields without a lock, so the verdict is only a hint. A wrong one does limited harm,
 * because the watcher of the idle protocol checks a P with fine work at least once a millisecond.
 */
final class Grain {
    // About the cost of moving two cache lines between cores. A channel operation enters the gate once, a switch twice.
    private static final long FINE_NANOS_PER_ENTRY = 200;
    private static final long SHORTEST_LOOK_NANOS = 3_000;
    // A longer queue is worth sharing however fine its work.
    private static final int MAX_QUEUE = 128;
    private static final long MAX_WAIT_NANOS = 50_000;

    // A G that has woken another often parks soon, and the other is then best run where it is. These bound a thief's
    // wait for that.
    private static final long MIN_GRACE_NANOS = 600;
    private static final long MAX_GRACE_NANOS = 4_800;
    // Taking runnext was in vain if its P runs out of work this soon afterwards.
    private static final long VAIN_NANOS = 1_000;

    private final LocalRunQueue<?> queue;
    private volatile boolean fine;

    // What the last call of look saw.
    private long lookedAt;
    private @Nullable Object machine;
    private long entries;
    private int pushes;
    private long pushedAt;
    private boolean known;

    private int mark;
    private long markedAt;

    private long grace = MIN_GRACE_NANOS;
    private long nextTakenAt;

    Grain(LocalRunQueue<?> queue) {
        this.queue = queue;
    }

    boolean isFine() {
        return fine;
    }

    /** Whether thieves should leave the P's queue alone unless it is {@linkplain #isOverdue overdue}. */
    boolean staysTogether() {
        return fine && queue.size() <= MAX_QUEUE;
    }

    /** Drops the verdict when an M releases the P. */
    void forget() {
        if (fine) fine = false;
    }

    /** How long a thief leaves {@code runnext} to its owner. */
    long grace() {
        return grace;
    }

    void nextWasTaken(long now) {
        nextTakenAt = now;
    }

    /**
     * For the P's M, as it runs out of work. Goroutines that have been split across cores switch so slowly that they no longer
     * look fine, and would stay split. So each theft that was in vain lengthens the grace, until they run together again.
     */
    void ranDry(long now) {
        if (nextTakenAt == 0) return;
        grace = Math.clamp(now - nextTakenAt < VAIN_NANOS ? 2 * grace : grace / 2, MIN_GRACE_NANOS, MAX_GRACE_NANOS);
        nextTakenAt = 0;
    }

    boolean isDueALook(long now) {
        return now - lookedAt >= SHORTEST_LOOK_NANOS;
    }

    /** Whether the last two looks were recent and close enough together to give a verdict. */
    boolean isKnown(long now) {
        return known && now - lookedAt <= MAX_WAIT_NANOS;
    }

    /** Updates the verdict from how far the M's gate entries and the P's pushes have grown since the last look. */
    void look(long now, Object machineNow, long entriesNow, int pushesNow) {
        if (pushesNow != pushes) pushedAt = now;
        known = machineNow == machine && now - lookedAt <= MAX_WAIT_NANOS;
        boolean isFine =
                (entriesNow - entries) * FINE_NANOS_PER_ENTRY > now - lookedAt && now - pushedAt <= MAX_WAIT_NANOS;
        if (isFine && (!fine || queue.hasPassed(mark))) {
            mark = queue.mark();
            markedAt = now;
        }
        if (known && isFine != fine) fine = isFine;
        lookedAt = now;
        machine = machineNow;
        entries = entriesNow;
        pushes = pushesNow;
    }

    /** Whether a G has waited in the ring for too long, behind goroutines that keep passing through {@code runnext}. */
    boolean isOverdue(long now) {
        return now - markedAt > MAX_WAIT_NANOS && !queue.hasPassed(mark);
    }
}
