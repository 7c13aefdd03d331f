package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static dev.gosched.internal.wait.WaitReason.WAIT_GROUP;

import dev.gosched.Body;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Caller;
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
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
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
        // Begin with a guess. Reading the state first would fetch a contended cache line twice, to share it and then to
        // own it.
        for (long before = -change, found; ; before = found) {
            long after = before + change;
            if (after < 0) throw new IllegalStateException("negative WaitGroup counter");
            if (after == AWAITED && releaseWaiters(before)) return;
            found = after == AWAITED ? state : (long) STATE.compareAndExchange(this, before, after);
            if (found == before && after != AWAITED) return;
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
        if (!await(NEVER, true)) throw Interrupts.during(WAIT_GROUP);
    }

    /**
     * The same as {@link #await()}, unless the context is done first, or already.
     *
     * @throws java.util.concurrent.CancellationException as {@link Context#throwIfDone} does
     */
    public void await(Context context) {
        Objects.requireNonNull(context, "the context is null").throwIfDone();
        Director.switchPoint();
        if (state != 0) new CancellableWait().await(context);
    }

    /** The same as {@link #await()}, but gives up after the timeout. It says whether the count reached zero. */
    public boolean tryAwait(Duration timeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(timeout, "the duration is null"));
        if (nanos <= 0) {
            Director.switchPoint();
            return state == 0;
        }
        if (await(Caller.clock().after(nanos), true)) return true;
        if (Thread.currentThread().isInterrupted()) throw Interrupts.during(WAIT_GROUP);
        return false;
    }

    void awaitUninterruptibly() {
        await(NEVER, false);
    }

    private boolean await(long deadline, boolean interruptible) {
        Director.switchPoint();
        if (state == 0) return true;
        Waiter waiter;
        lock.lock();
        try {
            waiter = joinUnlessZero();
        } finally {
            lock.unlock();
        }
        return waiter == null || waiters.await(waiter, lock, deadline, interruptible);
    }

    /** Needs the lock. */
    private @Nullable Waiter joinUnlessZero() {
        for (long seen; (seen = state) > AWAITED; ) {
            if (STATE.compareAndSet(this, seen, seen | AWAITED)) return waiters.join(WAIT_GROUP, null);
        }
        return null;
    }

    /**
     * Starts a goroutine and counts it until it ends. If it fails, that is dealt with, as for any goroutine, before the
     * count goes down, so a {@link Go#run} cannot return ahead of the failure.
     */
    public void go(Body body) {
        start(null, body);
    }

    /** The same as {@link #go(Body)}, with a name for the goroutine. */
    public void go(String name, Body body) {
        start(Objects.requireNonNull(name, "the name is null"), body);
    }

    private void start(@Nullable String name, Body body) {
        Objects.requireNonNull(body, "the body is null");
        add(1);
        try {
            if (name == null) Go.go(new Counted(body));
            else Go.go(name, new Counted(body));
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

    private final class CancellableWait {
        // Guarded by the lock. A thread uses its waiter again, so this lets go of it before the wait returns.
        private @Nullable Waiter queued;
        private boolean withdrawn;

        void await(Context context) {
            Context.Registration watch = context.afterDone(this::withdraw);
            boolean woken;
            boolean cancelled;
            try {
                Waiter waiter = join();
                woken = waiter == null || waiters.await(waiter, lock);
            } finally {
                lock.lockToFinish();
                queued = null;
                cancelled = withdrawn;
                lock.unlock();
                watch.stop();
            }
            if (cancelled) context.throwIfDone();
            if (!woken) throw Interrupts.during(WAIT_GROUP);
        }

        private @Nullable Waiter join() {
            lock.lock();
            try {
                if (!withdrawn) queued = joinUnlessZero();
                return queued;
            } finally {
                lock.unlock();
            }
        }

        private void withdraw() {
            lock.lock();
            withdrawn = true;
            Waiter waiter = queued != null && waiters.remove(queued) ? queued : null;
            lock.unlock();
            if (waiter != null) waiter.complete(null);
        }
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
