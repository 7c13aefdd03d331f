package dev.gosched.internal.sched;

import dev.gosched.internal.queue.TimerHeap;

/** The scheduler's timer: something to do at a time, kept by the P that armed it. One thread at a time may arm or disarm it. */
public abstract class Timeout extends TimerHeap.Entry {
    private static final long RETRY_NANOS = 50_000_000;

    /** For one that finds no memory as it fires: tries again soon, and lets the M go on. */
    protected final void postpone(Scheduler scheduler) {
        arm(scheduler, scheduler.after(RETRY_NANOS));
    }

    /** Sets it for a time on the scheduler's clock, in place of any earlier setting. */
    public final void arm(Scheduler scheduler, long deadline) {
        scheduler.arm(this, deadline, false);
    }

    /**
     * The same, for a caller that parks next. Its M may well go idle and watch the timer itself, so no other is woken
     * until it is known not to.
     */
    public final void armBeforeParking(Scheduler scheduler, long deadline) {
        scheduler.arm(this, deadline, true);
    }

    /** False if it was not armed, or has been taken out to fire. */
    public final boolean disarm() {
        if (!isInHeap()) return false;
        try (Machine.Entry _ = Machine.enter()) {
            return leaveHeap();
        }
    }
}
