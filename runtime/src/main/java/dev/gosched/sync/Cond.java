package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Go's {@code Cond}: waiters wake oldest first and never spuriously, and a signal with no waiter is forgotten. */
@SuppressWarnings("WaitNotInLoop") // the loop is the caller's
final class Cond implements Condition {
    private final Lock lock;
    private final WaitLock guard = new WaitLock();
    private final WaitQueue waiters = new WaitQueue();

    Cond(Lock lock) {
        this.lock = lock;
    }

    @Override
    public void await() throws InterruptedException {
        awaitInterruptibly(NEVER);
    }

    @Override
    public void awaitUninterruptibly() {
        awaitSignal(NEVER, false);
    }

    @Override
    public long awaitNanos(long nanos) throws InterruptedException {
        Clock clock = Caller.clock();
        long deadline = clock.after(nanos);
        awaitInterruptibly(deadline);
        return deadline - clock.now();
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        return awaitInterruptibly(Caller.clock().after(unit.toNanos(time)));
    }

    @Override
    @SuppressWarnings("JavaUtilDate")
    public boolean awaitUntil(Date deadline) throws InterruptedException {
        long now = Caller.clock().instant().toEpochMilli();
        return await(Math.max(deadline.getTime(), now) - now, TimeUnit.MILLISECONDS);
    }

    @Override
    public void signal() {
        guard.lock();
        WaitNode oldest = waiters.claimFirst();
        guard.unlock();
        if (oldest != null) oldest.complete(null);
    }

    @Override
    public void signalAll() {
        guard.lock();
        WaitNode all = waiters.claimAll();
        guard.unlock();
        WaitNode.completeAll(WaitNode.oldestFirst(all), null);
    }

    private boolean awaitInterruptibly(long deadline) throws InterruptedException {
        AbstractLock.throwIfInterrupted();
        if (awaitSignal(deadline, true)) return true;
        AbstractLock.throwIfInterrupted();
        return false;
    }

    /** Joins the queue before it unlocks, so that no signal falls between the two. */
    private boolean awaitSignal(long deadline, boolean interruptible) {
        Waiter waiter;
        guard.lock();
        try {
            waiter = waiters.join(WaitReason.CONDITION, null);
        } finally {
            guard.unlock();
        }
        try {
            lock.unlock();
        } catch (IllegalMonitorStateException notLocked) {
            if (!waiters.giveUp(waiter, guard)) signal(); // passes on the one that it was sent
            throw notLocked;
        }
        try {
            return waiters.await(waiter, guard, deadline, interruptible);
        } finally {
            lock.lock();
        }
    }
}
