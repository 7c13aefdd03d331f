package dev.gosched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.group.Group;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Timeout;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.wait.WaitLock;
import java.time.Duration;
import java.time.Instant;

/** What {@link Go#afterFunc} returns. */
final class FunctionTimer extends Timeout implements Timer {
    private static final long STOPPED = -1;
    // A distant timer first waits in the heap for only this part of its delay, so that it can be reset to a much
    // earlier time too without moving. However often it is reset, it then moves about once in that time.
    private static final int FIRST_LEG_PART = 8;
    private static final long DISTANT_NANOS = 1_000_000_000;

    private final Scheduler scheduler = Assembly.current();
    private final WaitLock lock = new WaitLock();
    private final Group group = Caller.group();
    private final Scope scope;
    private final Body body;
    private long due = STOPPED;

    // A reset to this time or later leaves the timer where it is in the heap, to be moved when it comes up.
    private long armedFor;

    FunctionTimer(Scope scope, Body body) {
        this.scope = scope;
        this.body = body;
    }

    @Override
    public ReceiveChan<Instant> chan() {
        throw new IllegalStateException("a timer from afterFunc has no channel");
    }

    @Override
    public boolean stop() {
        return set(STOPPED, STOPPED);
    }

    @Override
    public boolean reset(Duration delay) {
        long nanos = Math.max(Durations.nanos(delay), 0);
        long now = scheduler.now();
        long newDue = Clock.plus(now, nanos);
        return set(newDue, nanos < DISTANT_NANOS || newDue == NEVER ? newDue : now + nanos / FIRST_LEG_PART);
    }

    private boolean set(long newDue, long firstLegEnd) {
        lock.lock();
        try {
            boolean wasPending = due != STOPPED;
            if (newDue == STOPPED) disarm();
            else if (newDue < armedFor || !isInHeap()) armFor(firstLegEnd);
            due = newDue;
            return wasPending;
        } finally {
            lock.unlock();
        }
    }

    private void armFor(long time) {
        arm(scheduler, time);
        armedFor = time;
    }

    @Override
    public void fire(long now) {
        lock.lock();
        try {
            if (due > now && !isInHeap()) armFor(due);
            if (due == STOPPED || due > now) return;
            BodyGoroutine g = new BodyGoroutine(scope, body);
            g.setGroup(group);
            scheduler.spawn(g);
            due = STOPPED;
        } catch (OutOfMemoryError notStarted) {
            postpone(scheduler);
        } finally {
            lock.unlock();
        }
    }
}
