package dev.gosched.internal.sched;

import dev.gosched.internal.queue.TimerHeap;

/** A timer, kept by the P that armed it. Only one thread at a time may arm or disarm it. */
public abstract class Timeout extends TimerHeap.Entry {
    private static final long RETRY_NANOS = 50_000_000;

    /** Arms it again for a little later. Call this if {@code fire} runs out of memory, so that the M is not held up. */
    protected final void postpone(Scheduler scheduler) {
        arm(scheduler, scheduler.after(RETRY_NANOS));
    }

    /** Sets it for a time on the scheduler's clock, in place of any earlier setting. */
    public final void arm(Scheduler scheduler, long deadline) {
        scheduler.arm(this, deadline, false);
    }

    /**
     * Like {@link #arm}, for a caller that parks next. Its M will often go idle and wait for the timer itself, so the
     * watcher is told only if that M runs another G instead.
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
