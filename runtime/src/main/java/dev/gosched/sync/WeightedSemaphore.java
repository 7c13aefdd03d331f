package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static dev.gosched.internal.wait.WaitReason.SEMAPHORE;

import dev.gosched.Context;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of permits, taken and given back in any amounts, as in Go's {@code x/sync/semaphore}. Requests are served
 * strictly in order, so a large one holds up smaller ones and is never starved.
 */
public final class WeightedSemaphore {
    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);

    /** The state while a request is queued or the lock is held. The free permits are then counted under the lock. */
    private static final long GUARDED = -1;

    private final long size;
    private final WaitLock lock = new WaitLock();
    private final WaitQueue waiters = new WaitQueue();

    /** The free permits, or {@link #GUARDED}. */
    private volatile long state;

    private long free;

    /**
     * A semaphore with all its permits free.
     *
     * @throws IllegalArgumentException if the size is negative
     */
    public WeightedSemaphore(long size) {
        this.size = notNegative(size);
        this.state = size;
    }

    /**
     * Takes the permits, waiting for them if need be.
     *
     * @throws CancellationException if interrupted while waiting; none were then taken
     * @throws IllegalArgumentException if the number is negative, or more than there are in all
     */
    public void acquire(long permits) {
        acquire(Context.background(), permits);
    }

    /**
     * The same as {@link #acquire(long)}, unless the context is done first, or already.
     *
     * @throws CancellationException as {@link Context#throwIfDone} does; none were then taken
     */
    public void acquire(Context context, long permits) {
        requireWithinSize(permits);
        context.throwIfDone();
        if (!takeUnguarded(permits)) new Request(permits).await(context, NEVER);
    }

    /** Takes the permits if they are free and nobody waits, and says whether it did. */
    public boolean tryAcquire(long permits) {
        if (takeUnguarded(permits)) return true;
        StackRoom.check();
        guard();
        boolean taken = take(permits);
        unguard();
        return taken;
    }

    /** The same as {@link #acquire(long)}, but gives up after the timeout. It says whether it took the permits. */
    public boolean tryAcquire(long permits, Duration timeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(timeout, "the duration is null"));
        requireWithinSize(permits);
        if (nanos <= 0) return tryAcquire(permits);
        return takeUnguarded(permits)
                || new Request(permits)
                        .await(Context.background(), Caller.clock().after(nanos));
    }

    private void requireWithinSize(long permits) {
        if (permits > size) {
            throw new IllegalArgumentException(permits + " permits were asked of a semaphore of " + size);
        }
    }

    /**
     * Gives permits back, whoever took them.
     *
     * @throws IllegalStateException if that is more than are taken; nothing is then changed
     */
    public void release(long permits) {
        notNegative(permits);
        Director.switchPoint();
        for (long seen; (seen = state) != GUARDED && permits <= size - seen; ) {
            if (STATE.compareAndSet(this, seen, seen + permits)) return;
        }
        guard();
        boolean held = permits <= size - free;
        if (held) free += permits;
        grantAndUnlock();
        if (!held) throw new IllegalStateException("released more permits than are held");
    }

    boolean isInUse() {
        guard();
        boolean inUse = free < size;
        unguard();
        return inUse;
    }

    private boolean takeUnguarded(long permits) {
        notNegative(permits);
        Director.switchPoint();
        for (long seen; (seen = state) >= permits; ) {
            if (STATE.compareAndSet(this, seen, seen - permits)) return true;
        }
        return false;
    }

    /** Giving permits back or leaving the queue must not fail, so only a taker checks the stack. */
    private void guard() {
        lock.lockToFinish();
        if (state != GUARDED) free = (long) STATE.getAndSet(this, GUARDED);
    }

    private void unguard() {
        if (waiters.isEmpty()) STATE.setRelease(this, free);
        lock.unlock();
    }

    private boolean take(long permits) {
        if (permits > free || !waiters.isEmpty()) return false;
        free -= permits;
        return true;
    }

    /** Serves the requests that now fit. Each is woken outside the lock. */
    private void grantAndUnlock() {
        for (Request next = firstThatFits(); next != null; next = firstThatFits()) {
            free -= next.permits;
            next.granted = true;
            Waiter waiter = Objects.requireNonNull(next.leaveQueue());
            boolean more = firstThatFits() != null;
            unguard();
            waiter.complete(null);
            if (!more) return;
            guard();
        }
        unguard();
    }

    private @Nullable Request firstThatFits() {
        WaitNode first = waiters.first();
        return first != null && first.item() instanceof Request request && request.permits <= free ? request : null;
    }

    static long notNegative(long permits) {
        if (permits < 0) throw new IllegalArgumentException("a number of permits must not be negative: " + permits);
        return permits;
    }

    private final class Request {
        final long permits;

        // Guarded by the lock. A thread uses its waiter again, so the request lets go of it before the wait returns.
        private @Nullable Waiter queued;
        boolean granted;

        Request(long permits) {
            this.permits = permits;
        }

        /** False if the deadline came first. */
        boolean await(Context context, long deadline) {
            StackRoom.check();
            Context.Registration watch = context == Context.background() ? null : context.afterDone(this::withdraw);
            try {
                Waiter waiter = takeOrJoin(context);
                if (waiter != null && deadline == NEVER) waiters.await(waiter, lock);
                else if (waiter != null) waiters.await(waiter, lock, deadline, true);
            } finally {
                if (!granted) withdraw(); // also lets in whoever it held up
                if (watch != null) watch.stop();
            }
            if (granted && !context.isDone()) return true;
            if (granted) release(permits);
            context.throwIfDone();
            if (deadline != NEVER && !Thread.currentThread().isInterrupted()) return false;
            throw Interrupts.during(SEMAPHORE);
        }

        private @Nullable Waiter takeOrJoin(Context context) {
            guard();
            try {
                granted = take(permits);
                if (!granted && !context.isDone()) queued = waiters.join(SEMAPHORE, this);
                return queued;
            } finally {
                unguard();
            }
        }

        private void withdraw() {
            guard();
            Waiter waiter = leaveQueue();
            grantAndUnlock();
            if (waiter != null) waiter.complete(null);
        }

        /** Its waiter, which the caller must complete, if it was still queued. */
        @Nullable
        Waiter leaveQueue() {
            Waiter waiter = queued;
            queued = null;
            return waiter != null && waiters.remove(waiter) ? waiter : null;
        }
    }
}
