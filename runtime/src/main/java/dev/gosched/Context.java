package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.Requirements;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.wait.Interruption;
import dev.gosched.internal.wait.Interrupts;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Go's context: a signal to stop, a deadline and some values, passed down a tree of calls. A context is <em>done</em> once
 * it or an ancestor is cancelled or runs out of time. Code that takes a context watches it, and other code can be
 * interrupted through {@link #call}.
 *
 * {@snippet :
 * try (var ctx = Context.background().withTimeout(Duration.ofSeconds(1))) {
 *     return replies.receive(ctx);
 * }
 * }
 */
public sealed class Context {
    private static final Context BACKGROUND = new Context(null, null);
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(10);

    // Null if it can never be done.
    private final @Nullable Cancellation cancellation;
    private final @Nullable Binding values;

    private Context(@Nullable Cancellation cancellation, @Nullable Binding values) {
        this.cancellation = cancellation;
        this.values = values;
    }

    /** The root: it is never done, and has no deadline and no values. */
    public static Context background() {
        return BACKGROUND;
    }

    /** The same as {@link #onShutdown(Duration)} with ten seconds of grace. */
    public static Cancellable onShutdown() {
        return onShutdown(SHUTDOWN_GRACE);
    }

    /**
     * A root that is cancelled when the JVM begins to shut down, as on Ctrl-C, {@code SIGTERM} or {@link System#exit}. The
     * JVM then stays up until the context is closed, or the grace is over.
     */
    public static Cancellable onShutdown(Duration grace) {
        return new ShutdownContext(Objects.requireNonNull(grace, "the grace is null")).install();
    }

    // Deriving

    /** A child that can be cancelled on its own. */
    public final Cancellable withCancel() {
        return new Cancellable(Cancellation.under(cancellation), values);
    }

    /** A child that is done after the timeout at the latest; at once if that is not positive. */
    public final Cancellable withTimeout(Duration timeout) {
        return withTimeout(timeout, null);
    }

    /** The same, with the cause that it has if the timeout is what ends it. */
    public final Cancellable withTimeout(Duration timeout, @Nullable Throwable cause) {
        return new Cancellable(Cancellation.expiring(cancellation, Durations.nanos(timeout), null, cause), values);
    }

    /** A child that is done at the deadline at the latest. Setting the wall clock afterwards does not move it. */
    public final Cancellable withDeadline(Instant deadline) {
        return withDeadline(deadline, null);
    }

    /** The same, with the cause that it has if the deadline is what ends it. */
    public final Cancellable withDeadline(Instant deadline, @Nullable Throwable cause) {
        Objects.requireNonNull(deadline, "the deadline is null");
        Requirements.check();
        long nanos = Durations.nanos(Caller.clock().instant().until(deadline));
        return new Cancellable(Cancellation.expiring(cancellation, nanos, deadline, cause), values);
    }

    /** This context with one more value, which hides any other under the same key. */
    public final <T> Context withValue(Key<T> key, T value) {
        Objects.requireNonNull(key, "the key is null");
        return new Context(cancellation, new Binding(key, Objects.requireNonNull(value, "the value is null"), values));
    }

    /** A context with the same values, which has no deadline and is never done. */
    public final Context withoutCancel() {
        return new Context(null, values);
    }

    // Watching

    /** A case of {@link Go#select} that is ready once the context is done. */
    public final Case onDone() {
        return cancellation == null ? Case.Marker.NEVER : cancellation.onDone();
    }

    /** Whether it has been cancelled or has run out of time. */
    public final boolean isDone() {
        Director.switchPoint();
        return cancellation != null && cancellation.isDone();
    }

    /**
     * Null until the context is done, and then the first cause to reach it. Where none was given, that is a
     * {@link CancellationException}, or a {@link TimeoutException} for a deadline.
     */
    public final @Nullable Throwable cause() {
        return cancellation == null ? null : cancellation.cause();
    }

    /**
     * Does nothing while the context is live.
     *
     * @throws CancellationException around the {@link #cause}, if it is done
     */
    public final void throwIfDone() {
        if (cancellation != null && cancellation.isDone()) throw doneException();
    }

    private CancellationException doneException() {
        Throwable cause = cause();
        CancellationException done = new CancellationException("the context is done: " + cause);
        done.initCause(cause);
        return done;
    }

    /** The earliest deadline of this context and its ancestors. */
    public final Optional<Instant> deadline() {
        return Optional.ofNullable(cancellation).map(Cancellation::deadline);
    }

    /** The nearest value under the key, or null. */
    @SuppressWarnings("unchecked") // withValue pairs the types
    public final <T> @Nullable T value(Key<T> key) {
        Objects.requireNonNull(key, "the key is null");
        for (Binding binding = values; binding != null; binding = binding.outer) {
            if (binding.key == key) return (T) binding.value;
        }
        return null;
    }

    /** Starts a goroutine once the context is done, or at once if it is, as {@link Go#go} would now. */
    public final Registration afterDone(Body body) {
        Scheduler scheduler = Assembly.current();
        BodyGoroutine goroutine = new BodyGoroutine(Scope.current(), Propagation.around(body));
        return Cancellation.calling(cancellation, () -> scheduler.spawn(goroutine))::withdrawAction;
    }

    // Blocking

    /**
     * Makes a call on this thread, and interrupts it if the context is done meanwhile. This is for code that takes no
     * context, such as {@code BlockingQueue.take}, {@code HttpClient.send}, or a socket's read on any virtual thread. If the
     * call returns, so does this, even if the context is done by then.
     *
     * <p>The interrupt ends with the call. The status stays set if it was set before, or if an enclosing call or the
     * goroutine's task, group or run was cancelled too. A direct {@link Thread#interrupt} that comes while the interrupted
     * call unwinds cannot be told from the context's, and is cleared with it.
     *
     * @throws CancellationException as {@link #throwIfDone} does, if the context was done already or its interrupt ended
     *     the call; any other failure is thrown as it is
     */
    public final <T extends @Nullable Object, X extends Throwable> T call(BlockingCall<T, X> call) throws X {
        Objects.requireNonNull(call, "the call is null");
        if (cancellation == null) return call.call();
        throwIfDone();
        Interruption interruption = new Interruption();
        try {
            Cancellation watch = Cancellation.calling(cancellation, interruption::fire);
            try {
                return call.call();
            } finally {
                interruption.end();
                watch.withdrawAction();
            }
        } catch (Throwable failure) {
            if (!interruption.hasFired()) throw failure;
            if (Interrupts.caused(failure)) throw doneException();
            failure.addSuppressed(new CancellationException("the call had been interrupted by " + cause()));
            throw failure;
        }
    }

    /** The same as {@link #call}, for a call with no result. */
    public final <X extends Throwable> void run(BlockingCall.Action<X> call) throws X {
        this.<@Nullable Void, X>call(Case.withNoResult(call));
    }

    /** Carries the case out, unless this context is done first, or already. */
    final void perform(Case wanted) {
        throwIfDone();
        if (!Select.before(wanted, onDone())) throw doneException();
    }

    static Context required(Context context) {
        return Objects.requireNonNull(context, "the context is null");
    }

    /** Such as {@code Context[live, deadline 2030-01-01T00:00:00Z, keys [user]]}. Values are left out, as they may be secret. */
    @Override
    public final String toString() {
        StringJoiner text = new StringJoiner(", ", "Context[", "]");
        Throwable cause = cause();
        text.add(cancellation == null ? "never done" : cause == null ? "live" : "done: " + cause);
        deadline().ifPresent(deadline -> text.add("deadline " + deadline));
        Set<Key<?>> keys = new LinkedHashSet<>();
        for (Binding binding = values; binding != null; binding = binding.outer) keys.add(binding.key);
        if (!keys.isEmpty()) text.add("keys " + keys);
        return text.toString();
    }

    /** A context that its maker can cancel. Close it when the work is over, or its parent keeps it until that is done. */
    public static sealed class Cancellable extends Context implements AutoCloseable permits ShutdownContext {
        private final Cancellation own;

        Cancellable(Cancellation own, @Nullable Binding values) {
            super(own, values);
            this.own = own;
        }

        /** Ends this context, unless it is done already. All its descendants are done when this returns. */
        public final void cancel() {
            own.cancel(null);
        }

        /** The same, giving the {@link #cause} for it and its descendants. */
        public final void cancel(@Nullable Throwable cause) {
            own.cancel(cause);
        }

        /** The same as {@link #cancel()}. */
        @Override
        public void close() {
            cancel();
        }
    }

    /**
     * Finds a value in a context. Keys are compared by identity, so keep one in a constant.
     *
     * @param <T> the value
     */
    @SuppressWarnings("UnusedTypeParameter")
    public static final class Key<T> {
        private final String name;

        /** The name is only for {@link #toString}. */
        public Key(String name) {
            this.name = Objects.requireNonNull(name, "the name is null");
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** What {@link #afterDone} returns. */
    public interface Registration {
        /** Calls the goroutine off; true only for the call that did. It does not wait for one that has started. */
        boolean stop();
    }

    /** Values are a list of their own, so a look-up passes over no context that only cancels. */
    record Binding(Key<?> key, Object value, @Nullable Binding outer) {}
}
