package dev.gosched.sync;

import dev.gosched.Body;
import dev.gosched.GoException;
import dev.gosched.internal.wait.Interrupts;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Does one thing once, as in Go, however many ask and whether or not it succeeds. An attempt that fails because its caller
 * was cancelled does not count: that caller throws, and the next one tries again.
 */
public final class Once {
    private final Mutex mutex = new Mutex();
    private volatile boolean done;
    private volatile @Nullable Thread runner;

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
        if (!done) runSlowly(body);
    }

    private void runSlowly(Body body) {
        Objects.requireNonNull(body, "the body is null");
        if (runner == Thread.currentThread()) throw new IllegalStateException("a Once was called from its own body");
        mutex.lock();
        try {
            if (!done) attempt(body);
        } finally {
            mutex.unlock();
        }
    }

    private void attempt(Body body) {
        runner = Thread.currentThread();
        try {
            body.run();
            done = true;
        } catch (Throwable failure) {
            done = !Interrupts.cutShort(failure);
            throw GoException.unchecked(failure);
        } finally {
            runner = null;
        }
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
                if (Interrupts.cutShort(thrown)) throw GoException.unchecked(thrown);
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
