package dev.gosched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Timeout;
import dev.gosched.internal.wait.WaitNode;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The channel of a timer or a ticker. It holds no value, only the time at which one is due, so none can be stale after a
 * stop or a reset. It is in a P's heap only while somebody waits on it, so an abandoned one is plain garbage.
 */
final class TimerChannel extends Channel<Instant> {
    private final Scheduler scheduler = Assembly.current();
    private long due;
    private long period;
    private boolean pending = true;
    private @Nullable Alarm alarm;

    // The wall-clock time at the clock's zero, kept so that ticks are exact multiples apart.
    private @Nullable Instant epoch;

    /** A period of 0 means once. */
    TimerChannel(long delay, long period) {
        super(0);
        this.due = scheduler.after(delay);
        this.period = period;
    }

    /** Carries the case out, unless the timeout passes first, and says whether it did. A case that is ready now wins. */
    static boolean within(Duration timeout, Case wanted) {
        long nanos = Durations.nanos(timeout);
        return Select.before(wanted, Case.Marker.OTHERWISE)
                || (nanos > 0 && Select.before(wanted, new TimerChannel(nanos, 0).onReceive()));
    }

    @Override
    public String toString() {
        String state = pending ? "due in " + Duration.ofNanos(Math.max(0, due - scheduler.now())) : "stopped";
        return "Chan@" + Integer.toHexString(hashCode()) + "[" + (period == 0 ? "timer, " : "ticker, ") + state + "]";
    }

    /** Whether a value was still to be received. */
    boolean stop() {
        return set(false, NEVER, 0);
    }

    /** Whether a value was still to be received. */
    boolean reset(long delay, long period) {
        return set(true, scheduler.after(delay), period);
    }

    private boolean set(boolean newPending, long newDue, long newPeriod) {
        lock();
        try {
            boolean wasPending = pending;
            pending = newPending;
            due = newDue;
            period = newPeriod;
            epoch = null;
            followReceivers();
            return wasPending;
        } finally {
            unlock();
        }
    }

    /** Only the lock keeps a reading of the clock and the due time together. */
    @Override
    boolean isSurelyEmpty() {
        return false;
    }

    @Override
    boolean looksReceivable() {
        return due != NEVER && due <= scheduler.now();
    }

    @Override
    @Nullable
    Object take(@Nullable WaitNode sender) {
        if (!looksReceivable()) return null;
        Instant value = scheduledTime();
        advance();
        return value;
    }

    private Instant scheduledTime() {
        Clock clock = scheduler.clock();
        if (epoch == null) {
            long now = clock.now(); // first, so that the value errs late and never before the time that was asked for
            epoch = clock.instant().minusNanos(now);
        }
        return epoch.plusNanos(due);
    }

    /** A ticker drops the ticks that were missed and keeps its phase. */
    private void advance() {
        if (period == 0) {
            due = NEVER;
            pending = false;
        } else {
            long late = scheduler.now() - due;
            due = Clock.plus(due + late - late % period, period);
        }
    }

    @Override
    void receiverJoining() {
        if (receivers.isEmpty()) alarm().armBeforeParking(scheduler, due);
    }

    @Override
    void receiverLeft() {
        lockToFinish();
        if (receivers.isEmpty() && alarm != null) alarm.disarm();
        unlock();
    }

    private void followReceivers() {
        if (!receivers.isEmpty()) alarm().arm(scheduler, due);
        else if (alarm != null) alarm.disarm();
    }

    private Alarm alarm() {
        if (alarm == null) alarm = new Alarm();
        return alarm;
    }

    private final class Alarm extends Timeout {
        @Override
        public void fire(long now) {
            WaitNode receiver = null;
            Instant value = null;
            lock();
            try {
                if (due <= now) {
                    value = scheduledTime();
                    receiver = receivers.claimFirst();
                    if (receiver != null) advance();
                }
                followReceivers();
            } catch (OutOfMemoryError e) {
                postpone(scheduler);
            } finally {
                unlock();
                if (receiver != null) receiver.complete(value);
            }
        }
    }
}
