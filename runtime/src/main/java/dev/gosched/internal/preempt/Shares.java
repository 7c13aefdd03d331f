package dev.gosched.internal.preempt;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.preempt.Share.Standing;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides the Ps between groups by virtual time, which is CPU time divided by weight. A group that gets ahead of the
 * others is held back until they catch up. A group that was idle, or uses little, can save up at most a slice.
 */
final class Shares {
    private static final long DORMANT_AFTER_NANOS = 1_000_000_000;

    // Caps how long a group is held back. A job that is slow to freeze could otherwise cost a light group minutes.
    private static final long LONGEST_REPAYMENT_NANOS = 500_000_000;

    private final long slice;
    private final ArrayList<Share> active = new ArrayList<>();

    /** The virtual time of the groups that want more than they get. */
    private long clock;

    Shares(long slice) {
        this.slice = slice;
    }

    /** The groups that are not dormant. */
    List<Share> active() {
        return active;
    }

    void wake(Share share, long now) {
        if (share.standing != Standing.DORMANT) return;
        active.add(share);
        share.cpuAtLastPass = share.group.cpuTime();
        share.virtualTime = Math.max(share.virtualTime, clock - slice);
        share.lastActive = now;
        share.standing = Standing.DUE;
    }

    /** Records that this group ran on a P that no other group wanted, so that the time is not counted against it. */
    void servedForWantOfOthers(Share share) {
        clock = Math.max(clock, share.virtualTime);
    }

    /** Whether the first group's virtual time is clearly less than the second's. */
    boolean isBehind(Share first, Share second) {
        int lighter = Math.min(first.group.weight(), second.group.weight());
        return first.virtualTime + virtual(slice / 2, Math.max(lighter, Group.DEFAULT_WEIGHT)) < second.virtualTime;
    }

    private static long virtual(long cpuTime, int weight) {
        return cpuTime * Group.DEFAULT_WEIGHT / weight;
    }

    /**
     * Accounts for a pass, and decides which groups are held. True if any is.
     *
     * @param anyQueued whether goroutines wait in the run queues, where their groups are not known
     */
    boolean update(long now, long elapsed, int procs, boolean contended, boolean anyQueued) {
        Share last = null;
        Share lastOfBusy = null;
        for (int i = active.size() - 1; i >= 0; i--) {
            Share share = active.get(i);
            account(share, now, elapsed, contended);
            if (now - share.lastActive > DORMANT_AFTER_NANOS && share.allowance >= 0) {
                share.become(Standing.DORMANT);
                active.set(i, active.getLast());
                active.removeLast();
            } else if (share.allowance >= 0) {
                last = leastServed(last, share);
                if (share.lastActive == now) lastOfBusy = leastServed(lastOfBusy, share);
            }
        }
        Share wanting = anyQueued ? last : lastOfBusy;
        if (wanting != null) clock = Math.max(clock, wanting.virtualTime);
        long furthest = lastOfBusy == null ? Long.MAX_VALUE : furthestAheadOf(lastOfBusy, procs);
        boolean anyHeld = false;
        for (int i = 0; i < active.size(); i++) {
            Share share = active.get(i);
            share.virtualTime = Math.min(share.virtualTime, furthest);
            Standing next = share.allowance < 0
                    ? Standing.LIMITED
                    : contended && last != null && isBehind(last, share) ? Standing.AHEAD : Standing.DUE;
            if (share.standing != next) share.become(next);
            anyHeld |= next != Standing.DUE || (share.mostRunning < Integer.MAX_VALUE && share.line.hasWaiting());
        }
        return anyHeld;
    }

    /**
     * The most virtual time that any group may have. Weights above the default do not lower it, or a heavy group that
     * runs briefly would erase the differences between the others.
     */
    private static long furthestAheadOf(Share share, int procs) {
        int weight = Math.min(share.group.weight(), Group.DEFAULT_WEIGHT);
        return share.virtualTime + virtual(procs * LONGEST_REPAYMENT_NANOS, weight);
    }

    private static Share leastServed(@Nullable Share one, Share other) {
        return one == null || other.virtualTime < one.virtualTime ? other : one;
    }

    private void account(Share share, long now, long elapsed, boolean contended) {
        Group group = share.group;
        long cpu = group.cpuTime();
        long used = cpu - share.cpuAtLastPass;
        share.cpuAtLastPass = cpu;
        long napped = Math.min(group.napTime() - share.napsAtLastPass, used);
        share.napsAtLastPass += napped;
        int weight = group.weight();
        // When its weight rises, rescale its lead over the others, so that the new weight takes effect at once.
        if (weight > share.weight && share.virtualTime > clock)
            share.virtualTime = clock + (share.virtualTime - clock) / weight * share.weight;
        share.weight = weight;
        share.virtualTime = Math.max(share.virtualTime, clock - slice) + virtual(used - napped, weight);
        if (!contended && used > 0) servedForWantOfOthers(share);

        // Cap the overrun at a second's allowance, since a job that cannot be frozen would increase it without end.
        double limit = group.limit();
        share.allowance = limit == Group.NO_LIMIT
                ? 0
                : (long) Math.clamp(
                        share.allowance + limit * elapsed - used,
                        -Math.max(limit * DORMANT_AFTER_NANOS, (double) slice),
                        2 * limit * slice);
        boolean isNearLimit = limit != Group.NO_LIMIT && share.allowance < limit * slice;
        share.mostRunning = isNearLimit ? (int) (limit + 1) : Integer.MAX_VALUE;

        if (share.hasRun || used > 0 || share.line.hasJobs()) share.lastActive = now;
        if (share.hasRun) share.hasRun = false;
        if (share.line.hasWaiting()) group.addWaitTime(elapsed * share.line.waiting());
    }
}
