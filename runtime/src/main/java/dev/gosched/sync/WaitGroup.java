package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static dev.gosched.internal.wait.WaitReason.WAIT_GROUP;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.Supervised;
import dev.gosched.internal.scope.Wrapper;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Waits for a number of things to be done, as in Go. It can be used again once the count has reached zero. */
public final class WaitGroup {
    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);

    // The state is twice the count, plus this bit, which changes only under the lock.
    private static final long AWAITED = 1;

    private final WaitLock lock = new WaitLock();
    private final WaitQueue waiters = new WaitQueue();
    private volatile long state;

    /** A group with a count of zero. */
    public WaitGroup() {}

    /**
     * Changes the count. When it reaches zero, all who wait go on.
     *
     * @throws IllegalStateException if it would become negative; it is then unchanged
     */
    public void add(int delta) {
        Director.switchPoint();
        long change = 2L * delta;
        if (delta >= 0) {
            STATE.getAndAdd(this, change);
            return;
        }
        while (true) {
            long before = state;
            long after = before + change;
            if (after < 0) throw new IllegalStateException("negative WaitGroup counter");
            if (after == AWAITED ? releaseWaiters(before) : STATE.compareAndSet(this, before, after)) return;
        }
    }

    /** Takes one from the count. */
    public void done() {
        add(-1);
    }

    /**
     * Waits until the count is zero.
     *
     * @throws java.util.concurrent.CancellationException if interrupted while waiting
     */
    public void await() {
        if (!await(true)) throw Interrupts.during(WAIT_GROUP);
    }

    void awaitUninterruptibly() {
        await(false);
    }

    private boolean await(boolean interruptible) {
        Director.switchPoint();
        if (state == 0) return true;
        Waiter waiter = null;
        lock.lock();
        try {
            for (long seen; waiter == null && (seen = state) > AWAITED; ) {
                if (STATE.compareAndSet(this, seen, seen | AWAITED)) waiter = waiters.join(WAIT_GROUP, null);
            }
        } finally {
            lock.unlock();
        }
        return waiter == null || waiters.await(waiter, lock, NEVER, interruptible);
    }

    /**
     * Starts a goroutine and counts it until it ends. If it fails, that is dealt with, as for any goroutine, before the
     * count goes down, so a {@link Go#run} cannot return ahead of the failure.
     */
    public void go(Body body) {
        Objects.requireNonNull(body, "the body is null");
        add(1);
        try {
            Go.go(new Counted(body));
        } catch (RuntimeException | Error notStarted) {
            done();
            throw notStarted;
        }
    }

    /** Reaching zero and taking the waiters are one step, so that none of a later round is woken by this one. */
    private boolean releaseWaiters(long expected) {
        lock.lock();
        boolean reachedZero = STATE.compareAndSet(this, expected, 0L);
        WaitNode woken = reachedZero ? waiters.claimAll() : null;
        lock.unlock();
        WaitNode.completeAll(woken, null);
        return reachedZero;
    }

    private final class Counted implements Body, Supervised, Wrapper {
        private final Body body;

        Counted(Body body) {
            this.body = body;
        }

        @Override
        public Object wrapped() {
            return body;
        }

        @Override
        public void run() throws Throwable {
            body.run();
        }

        @Override
        public void ended(@Nullable Throwable failure) {
            try {
                if (failure != null) Scope.current().failed(failure);
            } finally {
                done();
            }
        }
    }
}
