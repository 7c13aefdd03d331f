package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.queue.TimerHeap;

/** The scheduler's timer: something to do at a time, kept by the P that armed it. One thread at a time may arm or disarm it. */
public abstract class Timeout extends TimerHeap.Entry {
    /**
     * Runs on an M between goroutines, so it must be brief and run no user code. It may still come after the timer was
     * disarmed or armed again, and must then do no harm.
     *
     * @param now a time that has passed
     */
    protected abstract void fire(long now);

    /** Sets it for a time on the scheduler's clock, in place of any earlier setting. */
    public final void arm(Scheduler scheduler, long deadline) {
        arm(scheduler, deadline, false);
    }

    /**
     * The same, for a caller that parks next. Its M may well go idle and watch the timer itself, so no other is woken
     * until it is known not to.
     */
    public final void armBeforeParking(Scheduler scheduler, long deadline) {
        arm(scheduler, deadline, true);
    }

    private void arm(Scheduler scheduler, long deadline, boolean parksNext) {
        Machine m = Machine.enter();
        try {
            leaveHeap();
            Processor own = m != null && m.scheduler == scheduler ? m.processor() : null;
            Processor p = own != null ? own : scheduler.processors.first();
            if (deadline == NEVER || !p.timers.add(this, deadline)) return;
            if (own != null && parksNext) own.hasUnannouncedTimer = true;
            else scheduler.idle.wakeBy(deadline);
        } finally {
            Machine.exit(m);
        }
    }

    /** False if it was not armed, or has been taken out to fire. */
    public final boolean disarm() {
        if (!isInHeap()) return false;
        Machine m = Machine.enter();
        try {
            return leaveHeap();
        } finally {
            Machine.exit(m);
        }
    }
}
