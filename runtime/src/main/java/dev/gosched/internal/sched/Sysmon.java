package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Carrier;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** The system monitor: a thread with no P that decides when to look at the others. {@link Retaker} does the looking. */
final class Sysmon implements Runnable {
    private static final long MIN_PERIOD = 20_000;
    private static final long MAX_PERIOD = 10_000_000;

    // With no P idle, a goroutine may be waiting for sysmon to free one.
    private static final long SATURATED_PERIOD = 1_000_000;

    // It takes two looks to tell that an M is stuck, so the second comes sooner when the last P has just been taken.
    private static final long ALERTED_PERIOD = 250_000;

    private enum Sleep {
        SHORT,
        /** Ends when the last idle P is taken. */
        LONG,
        /** Ends when any P is taken. */
        DEEP
    }

    final LongAdder handOffs = new LongAdder();
    final LongAdder preemptions = new LongAdder();

    private final Scheduler scheduler;
    private final Thread thread = Carrier.newServiceThread("gosched-sysmon", this);
    private final LateWakeUps lateWakeUps = new LateWakeUps();
    private volatile Sleep sleep = Sleep.SHORT;
    private volatile boolean wasSaturated;
    private volatile boolean wasBusy;
    private boolean hasReportedFailure;

    Sysmon(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void start() {
        thread.start();
    }

    /** For a caller with almost no stack left. */
    void readyLater(Goroutine g) {
        lateWakeUps.add(g);
        LockSupport.unpark(thread);
    }

    /** A P has left the idle list; {@code last} if none remains. Mirrors {@link #pause}. */
    void becameBusy(boolean last) {
        if (!wasBusy) wasBusy = true;
        if (last && !wasSaturated) wasSaturated = true;
        Sleep current = sleep;
        if (current == Sleep.DEEP || (last && current == Sleep.LONG)) {
            sleep = Sleep.SHORT;
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void run() {
        Retaker retaker = new Retaker(scheduler);
        Housekeeping housekeeping = new Housekeeping(scheduler);
        long period = MAX_PERIOD;
        while (true) {
            try {
                long now = scheduler.clock.now();
                lateWakeUps.deliverTo(scheduler);
                scheduler.netpoller.backstop();
                period = retaker.inspect(now) ? MIN_PERIOD : Math.min(2 * period, MAX_PERIOD);
                scheduler.idle.lookAgain(); // in case an M could not be started
                housekeeping.run(now);
                if (pause(period, retaker.nextDeadline())) period = Math.min(period, ALERTED_PERIOD / 2);
            } catch (Throwable failure) {
                survive(failure);
            }
        }
    }

    /** Without sysmon any goroutine could stop the rest, so it goes on. The next pass may well find memory. */
    private void survive(Throwable failure) {
        try {
            if (!hasReportedFailure && !(failure instanceof OutOfMemoryError)) Uncaught.report(failure);
            hasReportedFailure |= !(failure instanceof OutOfMemoryError);
        } catch (Throwable noRoomToReport) {
            // If it happens again, there may be.
        }
        LockSupport.parkNanos(MAX_PERIOD);
    }

    /** True if {@link #becameBusy} ended the pause. */
    private boolean pause(long period, long dueAt) {
        boolean saturated = wasSaturated;
        boolean busy = wasBusy;
        wasSaturated = false;
        wasBusy = false;
        long nanos = Math.min(MAX_PERIOD, Math.max(dueAt - scheduler.clock.now(), MIN_PERIOD));
        long saturatedPeriod = Math.clamp(scheduler.settings.slice() / 2, MIN_PERIOD, SATURATED_PERIOD);

        // Says how it will sleep, and then looks: a P that is taken meanwhile is seen here, or its taker sees this.
        sleep = saturated ? Sleep.SHORT : busy ? Sleep.LONG : Sleep.DEEP;
        int idleProcs = scheduler.idle.idleProcessors();
        saturated |= idleProcs == 0;
        if (saturated) {
            sleep = Sleep.SHORT;
            nanos = Math.min(nanos, Math.min(period, saturatedPeriod));
        } else if (sleep == Sleep.DEEP) {
            if (idleProcs >= scheduler.procs() && !hasUnservedWork()) nanos = scheduler.settings.idleTimeout();
            else sleep = Sleep.LONG;
        }
        Thread.interrupted();
        LockSupport.parkNanos(nanos);
        return !saturated && sleep == Sleep.SHORT;
    }

    /** Whether something needs an M although every P is idle, which happens when no M can be started. */
    private boolean hasUnservedWork() {
        return !scheduler.global.isEmpty()
                || !scheduler.hogs.isEmpty()
                || scheduler.processors.anyHasWork()
                || (!scheduler.idle.hasIdleWorker() && scheduler.processors.nextTimer() != NEVER)
                || !lateWakeUps.isEmpty();
    }
}
