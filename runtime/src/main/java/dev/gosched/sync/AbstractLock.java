package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.Caller;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** The ways of taking a {@link Lock}, from one that never waits and one that does. */
abstract class AbstractLock implements Lock {
    /** False if the deadline or an interrupt came first. The interrupt status is left as it is. */
    abstract boolean lockSlowly(long deadline, boolean interruptible);

    /** Waits for the lock. As for any {@link Lock}, an interrupt does not end the wait, and the status stays set. */
    @Override
    public void lock() {
        if (!tryLock()) lockSlowly(NEVER, false);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        throwIfInterrupted();
        if (!tryLock() && !lockSlowly(NEVER, true)) throwIfInterrupted();
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        throwIfInterrupted();
        if (tryLock()) return true;
        if (time > 0 && lockSlowly(Caller.clock().after(unit.toNanos(time)), true)) return true;
        throwIfInterrupted();
        return false;
    }

    /** Go's {@code Cond}. Its {@code signal} and {@code signalAll} do not need the lock. */
    @Override
    public Condition newCondition() {
        return new Cond(this);
    }

    static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) throw new InterruptedException();
    }
}
