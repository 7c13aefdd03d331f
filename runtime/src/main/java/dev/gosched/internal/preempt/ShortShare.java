package dev.gosched.internal.preempt;

import java.util.List;

/**
 * How many Ps short work may use beside jobs. Its share falls as finite jobs pile up, since every job enters as short work.
 * Otherwise a service at full load would end up with nothing but jobs in progress, all of them slow.
 */
final class ShortShare {
    private static final double BESIDE_ENDLESS_JOBS = 0.75;
    private static final double BESIDE_FINITE_JOBS = 0.5;
    private static final double LEAST = 1.0 / 32;
    // Once the credit is spent, it must grow to this part of a slice before it is used again.
    private static final int RESTART_PART = 5;

    private final long slice;

    /** The share is rarely a whole number of Ps. This is the P time that short work has saved up from the fraction. */
    private long credit;

    private boolean isCreditSpent;
    private boolean usesCredit;
    private int allowedPs = Integer.MAX_VALUE;

    ShortShare(long slice) {
        this.slice = slice;
    }

    int allowedPs() {
        return allowedPs;
    }

    /** Whether that number alternates, so that passes must come often enough to keep to the share. */
    boolean alternates() {
        return usesCredit;
    }

    /** Accounts for a pass, at which short work had this many Ps. */
    void update(Observation seen, List<Share> groups, int shortPs) {
        int procs = seen.processors.size();
        double target = shareBeside(groups, procs) * procs;
        usesCredit = target != Math.floor(target);
        credit = Math.clamp(credit + (long) ((target - shortPs) * seen.elapsed), 0, slice);
        isCreditSpent = credit < (isCreditSpent ? slice / RESTART_PART : 1);
        allowedPs = (int) (isCreditSpent ? Math.floor(target) : Math.ceil(target));
    }

    /** Allows short work no P until the next pass. */
    void withhold() {
        allowedPs = 0;
    }

    private static double shareBeside(List<Share> groups, int procs) {
        int finishing = 0;
        double share = 1;
        for (Share group : groups) {
            Line line = group.line;
            if (group.isHeld() || !line.hasJobs()) continue;
            share = Math.min(share, line.finite() + line.deferred() > 0 ? BESIDE_FINITE_JOBS : BESIDE_ENDLESS_JOBS);
            if (line.seemsToFinishJobs()) finishing += line.finite();
        }
        return finishing > procs ? Math.max(share * Math.pow(4, 1 - (double) finishing / procs), LEAST) : share;
    }
}
