package dev.gosched.internal.preempt;

import dev.gosched.internal.group.Group;

/** What the policy knows of one group: its line of jobs, and its CPU time measured against its weight and its limit. */
final class Share {
    /** {@link Shares} sets this on each pass, and any standing can follow any other. */
    enum Standing {
        /** None of its goroutines has run or waited lately, so the policy does not look at it. */
        DORMANT,
        /** It competes on equal terms. */
        DUE,
        /** It has had more than its weight allows, and runs only on Ps that nothing else wants. */
        AHEAD,
        /** It has reached its limit, and does not run. */
        LIMITED
    }

    final Group group;
    final Line line;

    volatile Standing standing = Standing.DORMANT;

    /** Set by an M that runs one of its goroutines, and cleared on each pass. */
    volatile boolean hasRun;

    /** Its CPU time divided by its weight, relative to the default weight. */
    long virtualTime;

    /** Its weight at the last pass. */
    int weight = Group.MAX_WEIGHT;

    /** The CPU time that its limit still allows. */
    long allowance;

    /** How many of its jobs may have Ps at once. With more, it would far exceed its limit before the next pass. */
    int mostRunning = Integer.MAX_VALUE;

    long cpuAtLastPass;
    long napsAtLastPass;
    long lastActive;

    /** The CPU time that the oldest of its running finite jobs has used in this pass. */
    long lead;

    /** The {@link Job#order} of the job that {@link #lead} was measured on. */
    long leader = Long.MAX_VALUE;

    Share(Group group, long slice) {
        this.group = group;
        this.line = new Line(slice);
    }

    void become(Standing next) {
        standing = next;
        group.isHeld = isHeld();
    }

    boolean isHeld() {
        Standing now = standing;
        return now == Standing.AHEAD || now == Standing.LIMITED;
    }
}
