package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.sched.queue.TimerHeap;

/** The scheduler's timer: something to do at a time, kept by the P that armed it. One thread at a time may arm or disarm it. */
public abstract class Timeout extends TimerHeap.Entry {
    private static final long RETRY_NANOS = 50_000_000;

    /**
     * Runs on an M between goroutines, so it must be brief and run no user code. It may still come after the timer was
     * disarmed or armed again, and must then do no harm. If it fails for want of memory, it comes again.
     *
     * @param now a time that has passed
     */
    protected abstract void fire(long now);

    /** Holds up the M until it has fired. */
    final void fireSurely(long now) {
        while (true) {
            try {
                fire(now);
                return;
            } catch (OutOfMemoryError e) {
                Carrier.parkNanos(RETRY_NANOS);
            }
        }
    }

    /** For one that finds no memory as it fires: tries again soon, and lets the M go on. */
    protected final void postpone(Scheduler scheduler) {
        arm(scheduler, scheduler.clock.after(RETRY_NANOS));
    }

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
            Processor own = m != null && m.scheduler == scheduler ? m.processor() : null;
            Processor p = own != null ? own : scheduler.processors.first();
            p.timers.makeRoomToMove(this);
            leaveHeap();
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
