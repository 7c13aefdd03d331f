package dev.gosched;

import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.Timeout;
import dev.gosched.internal.sched.WaitLock;
import java.time.Duration;
import java.time.Instant;

/** What {@link Go#afterFunc} returns. */
final class FunctionTimer extends Timeout implements Timer {
    private static final long STOPPED = -1;

    private final Scheduler scheduler = Scheduler.current();
    private final WaitLock lock = new WaitLock();
    private final Scope scope;
    private final Body body;
    private long due = STOPPED;

    // A reset to a later time leaves the timer where it is in the heap, to be moved when it comes up.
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
        return set(STOPPED);
    }

    @Override
    public boolean reset(Duration delay) {
        return set(scheduler.clock().after(Durations.nanos(delay)));
    }

    private boolean set(long newDue) {
        lock.lock();
        try {
            boolean wasPending = due != STOPPED;
            if (newDue == STOPPED) disarm();
            else if (newDue < armedFor || !isInHeap()) armFor(newDue);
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
    protected void fire(long now) {
        lock.lock();
        try {
            if (due > now && !isInHeap()) armFor(due);
            if (due == STOPPED || due > now) return;
            scheduler.spawn(new BodyGoroutine(scope, body));
            due = STOPPED;
        } catch (OutOfMemoryError notStarted) {
            postpone(scheduler);
        } finally {
            lock.unlock();
        }
    }
}
