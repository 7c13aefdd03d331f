package dev.gosched.sync;

import dev.gosched.Body;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.GoException;
import dev.gosched.Task;
import dev.gosched.internal.jvm.threads.ScopedValues;
import dev.gosched.internal.scope.Failures;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.Supervised;
import dev.gosched.internal.scope.UnreadFailure;
import dev.gosched.internal.scope.Wrapper;
import dev.gosched.internal.wait.Interrupts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that succeed or fail together, as in Go's {@code x/sync/errgroup}. The first failure cancels the group's
 * {@link #context}. Whenever that is done, the tasks are also interrupted, since most Java code takes no context. After a
 * failure no task starts, not even one that was waiting for its turn; after a cancellation, one starts interrupted.
 * {@link Option}s change this. A task inherits the scoped values of the thread that adds it.
 *
 * {@snippet :
 * try (var group = new ErrGroup(ctx)) {
 *     Task<User> user = group.async(() -> users.find(id));
 *     Task<Cart> cart = group.async(() -> carts.find(id));
 *     group.await();
 *     return new Page(user.await(), cart.await());
 * }
 * }
 *
 * <p>If neither {@link #await} nor {@link #close} throws a failure, it goes to the uncaught-exception handler when the group
 * is collected or the JVM exits.
 */
public final class ErrGroup implements AutoCloseable {
    /** Departures from the usual behaviour, which may be combined. */
    public enum Option {
        /** A failure stops nothing: every task runs, and {@link ErrGroup#failures} lists all that failed. */
        COLLECT_FAILURES,
        /** The group never interrupts a task. As in Go, tasks must watch its context. */
        NO_INTERRUPT
    }

    private final boolean interrupts;
    private final Context parent;
    private final Context.Cancellable context;
    private final Interrupter interrupter = new Interrupter();
    private final Context.Registration onParentDone;
    private final WaitGroup tasks = new WaitGroup();
    private final Failures failures = new Failures();
    private volatile @Nullable WeightedSemaphore slots;

    /** Whether a task ended because it was told to. */
    private volatile boolean cutShort;

    /** Whether a failure has ended the group. */
    private volatile boolean hasFailed;

    // Guarded by the monitor of failures. The list is null unless the group collects failures.
    private final @Nullable List<Throwable> collected;
    private @Nullable UnreadFailure unread;
    private boolean read;

    /** A group under {@link Context#background}. */
    public ErrGroup() {
        this(Context.background());
    }

    /** A group whose context is a child of this one. */
    public ErrGroup(Context parent) {
        this(parent, new Option[0]);
    }

    /** The same, with options. */
    public ErrGroup(Context parent, Option... options) {
        this.parent = Objects.requireNonNull(parent, "the context is null");
        List<Option> chosen = List.of(options);
        interrupts = !chosen.contains(Option.NO_INTERRUPT);
        collected = chosen.contains(Option.COLLECT_FAILURES) ? new ArrayList<>() : null;
        context = parent.withCancel();
        onParentDone = context.afterDone(interrupter::interruptAll);
    }

    /** Done once a task fails, which is then its cause, or the parent is done, or the group is awaited or closed. */
    public Context context() {
        return context;
    }

    /**
     * Lets at most so many tasks run at once; a negative number lifts the limit.
     *
     * @throws IllegalStateException if it replaces a limit under which tasks are running
     */
    public void setLimit(int limit) {
        WeightedSemaphore earlier = slots;
        if (limit >= 0 && earlier != null && earlier.isInUse()) {
            throw new IllegalStateException("a group's limit cannot change while tasks run under it");
        }
        slots = limit < 0 ? null : new WeightedSemaphore(limit);
    }

    /**
     * Starts a task, waiting first if the group is at its limit. It does nothing once a failure has ended the
     * group.
     *
     * @throws CancellationException if interrupted while waiting; the task was then not started
     * @throws IllegalArgumentException if the limit is zero
     */
    public void go(Body body) {
        add(null, body);
    }

    /** The same as {@link #go(Body)}, with a name for the goroutine. */
    public void go(String name, Body body) {
        add(Objects.requireNonNull(name, "the name is null"), body);
    }

    private void add(@Nullable String name, Body body) {
        Objects.requireNonNull(body, "the body is null");
        if (!hasFailed) start(name, new BodyMember(body, awaitSlot()));
    }

    /** Starts a task unless the group is at its limit or has failed, and says whether it did. */
    public boolean tryGo(Body body) {
        Objects.requireNonNull(body, "the body is null");
        if (hasFailed) return false;
        WeightedSemaphore limit = slots;
        if (limit != null && !limit.tryAcquire(1)) return false;
        start(null, new BodyMember(body, limit));
        return true;
    }

    /** The same as {@link #go}, for a task with a result. Cancelling that task fails the group. One that the group does not start ends as cancelled. */
    public <T extends @Nullable Object> Task<T> async(Callable<? extends T> callable) {
        return addAsync(null, callable);
    }

    /** The same as {@link #async(Callable)}, with a name for the goroutine. */
    public <T extends @Nullable Object> Task<T> async(String name, Callable<? extends T> callable) {
        return addAsync(Objects.requireNonNull(name, "the name is null"), callable);
    }

    private <T extends @Nullable Object> Task<T> addAsync(@Nullable String name, Callable<? extends T> callable) {
        Objects.requireNonNull(callable, "the callable is null");
        CallableMember<T> member = new CallableMember<>(callable, hasFailed ? null : awaitSlot());
        try {
            return name == null ? Go.async(member) : Go.async(name, member);
        } catch (RuntimeException | Error notStarted) {
            member.ended(null);
            throw notStarted;
        }
    }

    /**
     * Waits for all the tasks and cancels the context. The first failure is thrown, with later ones suppressed in it and
     * those that the group's interrupt caused left out. Beyond a hundred, they are only counted.
     *
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     * @throws CancellationException around the context's cause, if no task failed but one was cut short; or if interrupted
     *     while waiting, in which case the tasks go on
     */
    public void await() {
        tasks.await();
        conclude();
    }

    /**
     * The same as {@link #await()}, unless the given context is done first, or already.
     *
     * @throws CancellationException as {@link Context#throwIfDone} does; the tasks then go on
     */
    public void await(Context patience) {
        tasks.await(patience);
        conclude();
    }

    /** The same as {@link #await()}, but returns false after the timeout, and the tasks go on. */
    public boolean tryAwait(Duration timeout) {
        if (!tasks.tryAwait(timeout)) return false;
        conclude();
        return true;
    }

    /**
     * Every failure so far, in the order in which they came.
     *
     * @throws IllegalStateException unless the group has {@link Option#COLLECT_FAILURES}
     */
    public List<Throwable> failures() {
        if (collected == null) throw new IllegalStateException("only a group with COLLECT_FAILURES lists its failures");
        synchronized (failures) {
            return List.copyOf(collected);
        }
    }

    private void conclude() {
        cancel(null);
        Throwable failure = failures.first();
        if (failure != null) {
            markRead();
            throw GoException.unchecked(failure);
        }
        if (cutShort) context.throwIfDone();
    }

    /**
     * Cancels the tasks and waits for them, even if interrupted.
     *
     * @throws GoException around the first failure, of any kind, unless {@link #await} has thrown it
     */
    @Override
    public void close() {
        cancel(null);
        tasks.awaitUninterruptibly();
        Throwable failure = failures.first();
        // Wrapped, since Task.await may have thrown the same one, and an exception cannot suppress itself.
        if (failure != null && markRead()) throw new GoException(failure);
    }

    private @Nullable WeightedSemaphore awaitSlot() {
        WeightedSemaphore limit = slots;
        if (limit != null) limit.acquire(1);
        return limit;
    }

    private static void start(@Nullable String name, BodyMember member) {
        try {
            if (name == null) Go.go(member);
            else Go.go(name, member);
        } catch (RuntimeException | Error notStarted) {
            member.ended(null);
            throw notStarted;
        }
    }

    private void cancel(@Nullable Throwable cause) {
        onParentDone.stop();
        context.cancel(cause);
        interrupter.interruptAll();
    }

    private void fail(Throwable failure) {
        boolean toldToStop = context.isDone() || Scope.current().isCancelled();
        if (toldToStop && Interrupts.caused(failure)) {
            cutShort = true;
            cancel(failure);
            return;
        }
        failures.add(failure);
        if (collected == null) hasFailed = true;
        Throwable first = Objects.requireNonNull(failures.first());
        synchronized (failures) {
            if (collected != null) collected.add(failure);
            if (unread == null && !read) {
                unread = new UnreadFailure(this, first);
                mentionParentIn(first);
            }
        }
        if (collected == null) cancel(first);
    }

    /** A library may turn an interrupt into an exception that does not mention it, and the reason would then be lost. */
    private void mentionParentIn(Throwable failure) {
        Throwable reason = parent.cause();
        if (reason == null || reason == failure || reason == failure.getCause()) return;
        failure.addSuppressed(new CancellationException("the group had been cancelled by " + reason));
    }

    /** False if the failure had been read before. */
    private boolean markRead() {
        synchronized (failures) {
            if (read) return false;
            read = true;
            failures.take();
            if (unread != null) unread.markRead();
            return true;
        }
    }

    /** A task, counted from its making until it has {@link #ended}. */
    private abstract class Member extends Interrupter.Entry implements Supervised {
        private final @Nullable WeightedSemaphore limit;
        private final Object scopedValues = ScopedValues.capture();
        private boolean refused;

        Member(@Nullable WeightedSemaphore limit) {
            this.limit = limit;
            tasks.add(1);
        }

        @Override
        public final void prepare(Thread thread) {
            ScopedValues.bind(thread, scopedValues);
        }

        /** False if the task's code must not run. */
        final boolean begin() {
            refused = hasFailed;
            if (!refused && interrupts) interrupter.enter(this, context);
            return !refused;
        }

        @Override
        public final void ended(@Nullable Throwable failure) {
            try {
                interrupter.leave(this);
                if (failure != null && !(refused && Interrupts.caused(failure))) fail(failure);
            } finally {
                if (limit != null) limit.release(1);
                tasks.done();
            }
        }
    }

    private final class BodyMember extends Member implements Body, Wrapper {
        private final Body body;

        BodyMember(Body body, @Nullable WeightedSemaphore limit) {
            super(limit);
            this.body = body;
        }

        @Override
        public Object wrapped() {
            return body;
        }

        @Override
        public void run() throws Throwable {
            if (begin()) body.run();
        }
    }

    private final class CallableMember<T extends @Nullable Object> extends Member implements Callable<T>, Wrapper {
        private final Callable<? extends T> callable;

        CallableMember(Callable<? extends T> callable, @Nullable WeightedSemaphore limit) {
            super(limit);
            this.callable = callable;
        }

        @Override
        public Object wrapped() {
            return callable;
        }

        @Override
        public T call() throws Exception {
            if (!begin()) throw new CancellationException("the task was not started, since its group had failed");
            return callable.call();
        }
    }
}
