package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.Supervised;
import dev.gosched.internal.scope.UnreadFailure;
import dev.gosched.internal.scope.Wrapper;
import dev.gosched.internal.wait.Interruption;
import dev.gosched.internal.wait.Interrupts;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A goroutine with a result, from {@link Go#async}. Its failure belongs to whoever reads it, and does not end a
 * {@link Go#run}. If nobody does, it goes to the uncaught-exception handler when the task is collected or the JVM exits.
 *
 * @param <T> the result
 */
public final class Task<T extends @Nullable Object> {
    private final Channel<Void> done = Channel.signal();

    /** Takes over the duty to report a failure. */
    private final @Nullable Supervised supervised;

    /** The future that it stands for, or else the name of its goroutine, if that has one. */
    private final @Nullable Object source;

    // Guarded by this monitor, which also keeps an interrupt from reaching the thread after the task has left it.
    private @Nullable Thread runner;
    private boolean cancelled;
    private boolean ended;
    private @Nullable T result;
    private @Nullable Throwable failure;
    private @Nullable UnreadFailure unread;
    private @Nullable CompletableFuture<T> future;

    private Task(@Nullable Supervised supervised, @Nullable Object source) {
        this.supervised = supervised;
        this.source = source;
    }

    /**
     * A task that ends as the future does, so that it can be a case of a select. Cancelling it cancels the future. A failure
     * remains the business of the future's owner, and is not reported if the task goes unread.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static <T extends @Nullable Object> Task<T> from(CompletableFuture<? extends T> future) {
        Task<T> task = new Task<>(null, Objects.requireNonNull(future, "the future is null"));
        future.handle((value, thrown) -> {
            task.result = value;
            Throwable failure =
                    thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
            Relay.pass(() -> task.end(failure));
            return true;
        });
        return task;
    }

    /**
     * Waits for the task to end, and gives its result. An unchecked failure is thrown as it is.
     *
     * @throws GoException around a checked failure
     * @throws CancellationException if the task was cancelled, or the caller is interrupted while it waits
     */
    @SuppressWarnings("NullAway") // the result is null only if T allows it
    public T await() {
        done.receiveOrNull();
        if (failure == null) return result;
        markRead();
        throw GoException.unchecked(failure);
    }

    /**
     * The same as {@link #await()}, unless the context is done first, or already.
     *
     * @throws CancellationException as {@link Context#throwIfDone} does; the task then goes on
     */
    public T await(Context context) {
        Context.required(context).perform(onDone());
        return await();
    }

    /**
     * Waits for the task to end, for at most the timeout, and says whether it has. {@link #await()} then gives the outcome.
     *
     * @throws CancellationException if the caller is interrupted while it waits
     */
    public boolean tryAwait(Duration timeout) {
        return TimerChannel.within(timeout, onDone());
    }

    /**
     * Interrupts the task, or keeps it from starting. Once it has unwound, {@link #await} throws
     * {@link CancellationException}, unless it failed for some other reason.
     *
     * @return false if it had ended or been cancelled already
     */
    public boolean cancel() {
        if (source instanceof CompletableFuture<?> original) return !original.isDone() && original.cancel(true);
        synchronized (this) {
            if (ended || cancelled) return false;
            cancelled = true;
            if (runner != null) {
                Interruption.interruptForGood(runner);
                return true;
            }
        }
        end(null);
        return true;
    }

    /** Whether {@link #await} would return or throw at once. */
    public boolean isDone() {
        Channel.giveWay();
        return done.isClosed();
    }

    /** A case of {@link Go#select} that is ready once the task has ended. */
    public Case onDone() {
        return done.onReceive();
    }

    /** A future with the task's outcome, which counts as reading it. Cancelling the future cancels the task. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<T> toFuture() {
        CompletableFuture<T> created = new CompletableFuture<>();
        boolean hasEnded;
        synchronized (this) {
            if (future != null) return future;
            future = created;
            hasEnded = ended;
        }
        if (hasEnded) complete(created);
        else
            created.whenComplete((_, thrown) -> {
                if (thrown instanceof CancellationException) Relay.pass(this::cancel);
            });
        return created;
    }

    /** Such as {@code Task@1b6d3586["refund", running]}. It shows no result, and does not count as reading a failure. */
    @Override
    public synchronized String toString() {
        String name = source instanceof String given ? "\"" + given + "\", " : "";
        return "Task@" + Integer.toHexString(hashCode()) + "[" + name + state() + "]";
    }

    private String state() {
        if (!ended) return cancelled ? "cancelling" : runner != null ? "running" : "pending";
        return failure == null
                ? "succeeded"
                : failure instanceof CancellationException ? "cancelled" : "failed: " + failure;
    }

    /** The propagation goes inside, so that the task ends even if an operator fails or never runs the body. */
    static <T extends @Nullable Object> Task<T> start(@Nullable String name, Callable<? extends T> callable) {
        Objects.requireNonNull(callable, "the callable is null");
        Task<T> task = new Task<>(callable instanceof Supervised supervised ? supervised : null, name);
        Body body = Propagation.around(() -> task.result = callable.call());
        Start start = new Start(task, name == null ? body : new NamedBody(name, body), callable);
        Assembly.current()
                .spawn(
                        task.supervised == null
                                ? new BodyGoroutine(Scope.current(), start)
                                : new SupervisedGoroutine(Scope.current(), start, start));
        return task;
    }

    private record Start(Task<?> task, Body body, Object wrapped) implements Body, Wrapper, Supervised {
        @Override
        public void run() {
            task.run(body);
        }

        @Override
        public void prepare(Thread thread) {
            if (task.supervised != null) task.supervised.prepare(thread);
        }

        /** The task has passed its body's failure on already, so this can only be one of its own. */
        @Override
        public void ended(@Nullable Throwable failure) {
            if (failure != null) Scope.current().failed(failure);
        }
    }

    private void run(Body body) {
        synchronized (this) {
            if (cancelled) return;
            runner = Thread.currentThread();
        }
        Throwable thrown = null;
        try {
            body.run();
        } catch (Throwable e) {
            thrown = e;
        }
        end(thrown);
    }

    private void end(@Nullable Throwable thrown) {
        boolean byInterrupt = thrown != null && Interrupts.caused(thrown);
        boolean expected = source instanceof CompletableFuture
                || (byInterrupt && Scope.current().isCancelled());
        CompletableFuture<T> dependent;
        synchronized (this) {
            boolean asAsked = cancelled && (thrown == null || byInterrupt);
            runner = null;
            ended = true;
            dependent = future;
            try {
                failure = asAsked ? new CancellationException("the task was cancelled") : thrown;
                if (failure != null && !asAsked && !expected && supervised == null)
                    unread = new UnreadFailure(this, failure);
            } catch (OutOfMemoryError e) { // the task must end all the same
                if (failure == null) failure = e;
            }
        }
        done.close();
        if (supervised != null) supervised.ended(failure);
        if (dependent != null) complete(dependent);
    }

    @SuppressWarnings("NullAway") // the result is null only if T allows it
    private void complete(CompletableFuture<T> dependent) {
        if (failure == null) dependent.complete(result);
        else if (dependent.completeExceptionally(failure)) markRead(); // a future that ended first has read nothing
    }

    private synchronized void markRead() {
        if (unread != null) unread.markRead();
    }
}
