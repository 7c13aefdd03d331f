package dev.gosched.internal.preempt;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import org.jspecify.annotations.Nullable;

/** A {@link Job} of a real goroutine. */
final class LiveJob extends Job {
    /** How far the {@link Freezer} has got with it. Sysmon makes the first step, and the freezer's threads the others. */
    enum Freeze {
        /** It runs, with or without a P. */
        THAWED,
        /** One of the freezer's threads is waiting for it to reach a safepoint poll, and will then suspend it. */
        STOPPING,
        /** It is suspended, and the freezer holds the claim on its M. */
        FROZEN;

        boolean leadsTo(Freeze next) {
            return switch (this) {
                case THAWED -> next == STOPPING;
                case STOPPING -> next == FROZEN || next == THAWED;
                case FROZEN -> next == THAWED || next == STOPPING;
            };
        }
    }

    final Goroutine goroutine;

    /** The M that it is mounted on, if any. Written under the lock of {@link Preemption}. */
    volatile @Nullable Machine machine;

    /** The earliest time at which to try freezing it. */
    volatile long freezeAt;

    /** How much of its CPU time has been reported to blame. For whoever has claimed its M. */
    long blamed;

    /** Whether it is in the enforcer's list of jobs to freeze. */
    boolean isToBeFrozen;

    /** When it was given its first P, if it was deferred. */
    long begunAt;

    private final boolean hasStarted;
    private volatile Freeze freeze = Freeze.THAWED;
    private long cpuMark = -1;
    private long allocationMark = -1;

    LiveJob(Goroutine goroutine, Share share) {
        super(share);
        this.goroutine = goroutine;
        this.hasStarted = goroutine.hasStarted();
    }

    @Override
    boolean hasThread() {
        return machine != null;
    }

    @Override
    boolean hasStarted() {
        return hasStarted;
    }

    void moveTo(@Nullable Machine m) {
        machine = m;
        cpuMark = -1;
        allocationMark = -1;
    }

    /** The CPU time that it has used since the last call, given its M's total; or the estimate, if that cannot be known. */
    long progressTo(long cpuTime, long estimate) {
        long progress = cpuMark < 0 || cpuTime < 0 ? estimate : cpuTime - cpuMark;
        cpuMark = cpuTime;
        return progress;
    }

    /** Like {@link #progressTo}, for the bytes that it has allocated. */
    long allocationTo(long allocated, long estimate) {
        long bytes = allocationMark < 0 ? estimate : allocated - allocationMark;
        allocationMark = allocated;
        return bytes;
    }

    boolean shouldBeFrozen() {
        return isWaiting() && machine != null;
    }

    Freeze freeze() {
        return freeze;
    }

    void become(Freeze next) {
        assert freeze.leadsTo(next) : "freezing cannot go from " + freeze + " to " + next;
        freeze = next;
    }
}
