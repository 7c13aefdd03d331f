package dev.gosched.internal.preempt;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.preempt.Share.Standing;
import java.util.ArrayList;
import java.util.List;

/**
 * Divides the Ps between groups by virtual time: CPU time over weight. A group that gets ahead of the others is held back
 * until they catch up. One that was away, or wants little, saves up no more than a slice.
 */
final class Shares {
    private static final long DORMANT_AFTER_NANOS = 1_000_000_000;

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

    /** A P had nothing better to do than to serve this group, so no other has been kept waiting. */
    void servedForWantOfOthers(Share share) {
        clock = Math.max(clock, share.virtualTime);
    }

    /** Whether the first has had clearly less than the second. */
    boolean isBehind(Share first, Share second) {
        return first.virtualTime + slice / 2 < second.virtualTime;
    }

    /** Accounts for a pass, and decides which groups are held. True if any is. */
    boolean update(long now, long elapsed, boolean contended) {
        Share last = null;
        for (int i = active.size() - 1; i >= 0; i--) {
            Share share = active.get(i);
            account(share, now, elapsed, contended);
            if (now - share.lastActive > DORMANT_AFTER_NANOS && share.allowance >= 0) {
                share.become(Standing.DORMANT);
                active.set(i, active.getLast());
                active.removeLast();
            } else if (share.allowance >= 0 && (last == null || share.virtualTime < last.virtualTime)) {
                last = share;
            }
        }
        if (last != null) clock = Math.max(clock, last.virtualTime);
        boolean anyHeld = false;
        for (int i = 0; i < active.size(); i++) {
            Share share = active.get(i);
            Standing next = share.allowance < 0
                    ? Standing.LIMITED
                    : contended && last != null && isBehind(last, share) ? Standing.AHEAD : Standing.DUE;
            if (share.standing != next) share.become(next);
            anyHeld |= next != Standing.DUE || (share.mostRunning < Integer.MAX_VALUE && share.line.hasWaiting());
        }
        return anyHeld;
    }

    private void account(Share share, long now, long elapsed, boolean contended) {
        Group group = share.group;
        long cpu = group.cpuTime();
        long used = cpu - share.cpuAtLastPass;
        share.cpuAtLastPass = cpu;
        share.virtualTime = Math.max(share.virtualTime, clock - slice) + used * Group.DEFAULT_WEIGHT / group.weight();
        if (!contended && used > 0) servedForWantOfOthers(share);

        // A debt is forgiven beyond a second's worth, since a job that cannot be frozen runs it up without end.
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
