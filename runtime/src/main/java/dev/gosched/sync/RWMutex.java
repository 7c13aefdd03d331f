package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Go's reader-writer lock. Neither side has an owner or is reentrant, and neither can starve: a waiting writer keeps new
 * readers out, and all waiting readers go ahead of the next writer. So a reader that locks again can wait for ever.
 *
 * <p>Unlocking a side that is not locked throws {@link IllegalMonitorStateException}.
 */
public final class RWMutex implements ReadWriteLock {
    private static final VarHandle STATE = MethodHandles.arrayElementVarHandle(long[].class);

    // The state sits in the middle of an array, alone on its cache line, so that finding it costs readers no miss.
    private static final int MIDDLE = 7;

    /** A writer has the lock or is next in line. */
    private static final long WRITER = 1;

    /** That writer waits for readers to leave. Changed only under the guard. */
    private static final long DRAINING = 2;

    /** Readers may be queued. Changed only under the guard. */
    private static final long QUEUED = 4;

    /** The unit of the count above the flags, which includes any reader that is about to find that it must wait. */
    private static final long READER = 8;

    private final Mutex writersTurn = new Mutex();
    private final WaitLock guard = new WaitLock();
    private final WaitQueue readers = new WaitQueue();
    private final WaitQueue writer = new WaitQueue();
    private final ReadLock readLock = new ReadLock();
    private final WriteLock writeLock = new WriteLock();
    private final long[] padded = new long[2 * MIDDLE + 1];

    /** An unlocked lock. */
    public RWMutex() {}

    /** The shared side. Its {@code tryLock()} fails if a writer has the lock or waits for it. */
    @Override
    public Lock readLock() {
        return readLock;
    }

    /** The exclusive side. */
    @Override
    public Lock writeLock() {
        return writeLock;
    }

    private long state() {
        return (long) STATE.getVolatile(padded, MIDDLE);
    }

    private long add(long change) {
        return (long) STATE.getAndAdd(padded, MIDDLE, change) + change;
    }

    /** Under the guard: passes the lock to the writer if it waits and no reader is left. */
    private @Nullable WaitNode claimDrainedWriter() {
        long seen = state();
        if (seen >= READER || (seen & DRAINING) == 0) return null;
        add(-DRAINING);
        return writer.claimFirst();
    }

    private final class ReadLock extends AbstractLock {
        @Override
        public void lock() {
            if (!enter()) lockSlowly(NEVER, false);
        }

        /** Looks first, or threads that poll could keep the count from ever reaching zero. */
        @Override
        public boolean tryLock() {
            Director.switchPoint();
            return (state() & WRITER) == 0 && enter();
        }

        private boolean enter() {
            StackRoom.check(); // for the unlock
            Director.switchPoint();
            if ((add(READER) & WRITER) == 0) return true;
            leave();
            return false;
        }

        @Override
        boolean lockSlowly(long deadline, boolean interruptible) {
            Waiter waiter = lockOrJoin();
            return waiter == null || readers.await(waiter, guard, deadline, interruptible);
        }

        private @Nullable Waiter lockOrJoin() {
            guard.lock();
            try {
                while (true) {
                    long seen = state();
                    boolean free = (seen & WRITER) == 0;
                    if (!STATE.compareAndSet(padded, MIDDLE, seen, free ? seen + READER : seen | QUEUED)) continue;
                    return free ? null : readers.join(WaitReason.READ_LOCK, null);
                }
            } finally {
                guard.unlock();
            }
        }

        @Override
        public void unlock() {
            Director.switchPoint();
            if (leave() >= 0) return;
            add(READER);
            throw new IllegalMonitorStateException("unlock of an RWMutex that no reader holds");
        }

        private long leave() {
            long after = add(-READER);
            if ((after & DRAINING) != 0 && after < READER) wakeWriter();
            return after;
        }

        private void wakeWriter() {
            guard.lockToFinish();
            WaitNode drained = claimDrainedWriter();
            guard.unlock();
            if (drained != null) drained.complete(null);
        }
    }

    private final class WriteLock extends AbstractLock {
        @Override
        public void lock() {
            lockSlowly(NEVER, false);
        }

        @Override
        public boolean tryLock() {
            if (!writersTurn.tryLock()) return false;
            if (STATE.compareAndSet(padded, MIDDLE, 0L, WRITER)) return true;
            writersTurn.unlock();
            return false;
        }

        @Override
        boolean lockSlowly(long deadline, boolean interruptible) {
            if (!writersTurn.tryLock() && !writersTurn.lockSlowly(deadline, interruptible)) return false;
            if (STATE.compareAndSet(padded, MIDDLE, 0L, WRITER)) return true;
            boolean locked = false;
            try {
                Waiter waiter = lockOrJoin();
                locked = waiter == null || writer.await(waiter, guard, deadline, interruptible);
                return locked;
            } finally {
                if (!locked) admitReadersThenWriters();
            }
        }

        private @Nullable Waiter lockOrJoin() {
            guard.lock();
            try {
                if (add(WRITER | DRAINING) >= READER) return writer.join(WaitReason.WRITE_LOCK, null);
                add(-DRAINING);
                return null;
            } finally {
                guard.unlock();
            }
        }

        @Override
        public void unlock() {
            Director.switchPoint();
            long seen = (long) STATE.compareAndExchange(padded, MIDDLE, WRITER, 0L);
            if (seen == WRITER) writersTurn.unlock();
            else if ((seen & (WRITER | DRAINING)) == WRITER) admitReadersThenWriters();
            else throw new IllegalMonitorStateException("unlock of an RWMutex that no writer holds");
        }

        private void admitReadersThenWriters() {
            guard.lockToFinish();
            add(readers.size() * READER - (state() & (WRITER | DRAINING | QUEUED)));
            WaitNode admitted = readers.claimAll();
            guard.unlock();
            WaitNode.completeAll(WaitNode.oldestFirst(admitted), null);
            writersTurn.unlock();
        }
    }
}
