package dev.gosched.sync;

import dev.gosched.Body;
import dev.gosched.GoException;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.queue.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Does one thing once, as in Go, however many ask and whether or not it succeeds. */
public final class Once {
    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);
    private static final VarHandle WAITERS = Handles.field(MethodHandles.lookup(), "waiters", WaitGroup.class);

    // Any other state is the id of the thread that runs the body.
    private static final long NEW = 0;
    private static final long DONE = -1;

    private volatile long state;

    /** Made by the first thread that must wait. It then reads the state, as the runner sets that and then reads this. */
    private volatile @Nullable WaitGroup waiters;

    /** One that has not run. */
    public Once() {}

    /**
     * Go's {@code OnceValue}: a supplier that calls the callable the first time, and gives its result or throws its
     * failure every time. A checked failure is wrapped in {@link GoException}.
     */
    public static <T extends @Nullable Object> Supplier<T> value(Callable<? extends T> callable) {
        return new Value<>(Objects.requireNonNull(callable, "the callable is null"));
    }

    /** Go's {@code OnceFunc}: the same as {@link #value}, for a body with no result. */
    @SuppressWarnings("ReturnValueIgnored")
    public static Runnable action(Body body) {
        Objects.requireNonNull(body, "the body is null");
        return value(() -> {
            runUnchecked(body);
            return true;
        })::get;
    }

    /**
     * Runs the body if this is the first call, and otherwise waits until the first has ended. A failure reaches the first
     * caller alone. Like a wait for a lock, this one outlasts an interrupt.
     *
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     * @throws IllegalStateException if called from the body
     */
    public void run(Body body) {
        if (state != DONE) runSlowly(body);
    }

    private void runSlowly(Body body) {
        Objects.requireNonNull(body, "the body is null");
        Caller.switchPoint();
        long self = Thread.currentThread().threadId();
        long seen = (long) STATE.compareAndExchange(this, NEW, self);
        if (seen == self) throw new IllegalStateException("a Once was called from its own body");
        if (seen == NEW) runFirst(body);
        else awaitFirst();
    }

    private void runFirst(Body body) {
        try {
            runUnchecked(body);
        } finally {
            state = DONE;
            WaitGroup waiting = waiters;
            if (waiting != null) waiting.done();
        }
    }

    private void awaitFirst() {
        if (state == DONE) return;
        WaitGroup own = new WaitGroup();
        own.add(1);
        WaitGroup earlier = (WaitGroup) WAITERS.compareAndExchange(this, (WaitGroup) null, own);
        if (state != DONE) (earlier != null ? earlier : own).awaitUninterruptibly();
    }

    private static void runUnchecked(Body body) {
        try {
            body.run();
        } catch (Throwable failure) {
            throw GoException.unchecked(failure);
        }
    }

    @SuppressWarnings("NullAway") // the result is null only if T allows it, and the callable only once it has run
    private static final class Value<T extends @Nullable Object> implements Supplier<T>, Body {
        private final Once once = new Once();
        private @Nullable Callable<? extends T> callable;
        private @Nullable T result;
        private @Nullable Throwable failure;

        Value(Callable<? extends T> callable) {
            this.callable = callable;
        }

        @Override
        public void run() {
            try {
                result = callable.call();
            } catch (Throwable thrown) {
                failure = thrown;
            }
            callable = null;
        }

        @Override
        public T get() {
            once.run(this);
            if (failure != null) throw GoException.unchecked(failure);
            return result;
        }
    }
}
