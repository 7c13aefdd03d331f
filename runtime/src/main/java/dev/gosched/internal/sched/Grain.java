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
    // About what it costs to move a cache line, and a goroutine, between cores. Each channel operation enters the gate.
    private static final long FINE_NANOS_PER_ENTRY = 90;
    private static final long FINE_NANOS_PER_SWITCH = 650;
    static final long SHORTEST_LOOK_NANOS = 3_000;
    // A longer queue is worth sharing however fine its work.
    private static final int MAX_QUEUE = 128;
    private static final long MAX_WAIT_NANOS = 50_000;

    private final LocalRunQueue<?> queue;
    private volatile boolean fine;

    // What the last call of look saw.
    private long lookedAt;
    private @Nullable Object machine;
    private long entries;
    private long switches;
    private int pushes;
    private long pushedAt;
    private boolean known;
    private boolean isInDoubt;

    private int mark;
    private long markedAt;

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

    boolean isDueALook(long now) {
        return now - lookedAt >= SHORTEST_LOOK_NANOS;
    }

    /** Whether the last two looks were recent and close enough together to give a verdict. */
    boolean isKnown(long now) {
        return known && now - lookedAt <= MAX_WAIT_NANOS;
    }

    /**
     * Updates the verdict from how far the M's gate entries and the P's switches and pushes have grown since the last look. It takes two
     * looks in a row to change it, since coarse work has bursts of switching and fine work is interrupted.
     */
    void look(long now, Object machineNow, long entriesNow, long switchesNow, int pushesNow) {
        if (pushesNow != pushes) pushedAt = now;
        boolean isComparable = machineNow == machine && now - lookedAt <= MAX_WAIT_NANOS;
        long explained = Math.max(
                (entriesNow - entries) * FINE_NANOS_PER_ENTRY, (switchesNow - switches) * FINE_NANOS_PER_SWITCH);
        boolean looksFine = explained > now - lookedAt && now - pushedAt <= MAX_WAIT_NANOS;
        if (looksFine && (!fine || queue.hasPassed(mark))) {
            mark = queue.mark();
            markedAt = now;
        }
        known = isComparable && (looksFine == fine || isInDoubt);
        if (isComparable) isInDoubt = !known;
        if (known && looksFine != fine) fine = looksFine;
        lookedAt = now;
        machine = machineNow;
        entries = entriesNow;
        switches = switchesNow;
        pushes = pushesNow;
    }

    /** Whether a G has waited in the ring for too long, behind goroutines that keep passing through {@code runnext}. */
    boolean isOverdue(long now) {
        return now - markedAt > MAX_WAIT_NANOS && !queue.hasPassed(mark);
    }
}
