package dev.gosched.testing;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.GoException;
import dev.gosched.Task;
import dev.gosched.internal.jvm.Backoff;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Bounded waits for a state, in place of sleeps. They work on any thread, and free the P in a goroutine. */
public final class Await {
    /** How many times slower than a real machine the tests expect this one to be, as under an emulator. */
    static final int SLOWDOWN = Integer.getInteger("test.slowdown", 1);

    static final Duration LIMIT = Duration.ofSeconds(20L * SLOWDOWN);
    private static final long POLL_NANOS = 50_000;

    private Await() {}

    /** Waits until the condition holds, and fails with the description if it never does. */
    public static void until(String description, BooleanSupplier condition) {
        poll(description, condition, _ -> LockSupport.parkNanos(POLL_NANOS));
    }

    /** Like {@link #until}, but a goroutine stays on its M and keeps its P. */
    public static void busilyUntil(String description, BooleanSupplier condition) {
        poll(description, condition, Backoff::pause);
    }

    private static void poll(String description, BooleanSupplier condition, IntConsumer pause) {
        long start = System.nanoTime();
        for (int attempts = 0; !condition.getAsBoolean(); attempts++) {
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new AssertionError("waited " + LIMIT.toSeconds() + " s in vain until " + description);
            }
            pause.accept(attempts);
        }
    }

    /** Like {@link #until}, with a garbage collection after each look. */
    public static void collectingUntil(String description, BooleanSupplier condition) {
        until(description, () -> {
            if (condition.getAsBoolean()) return true;
            System.gc();
            return false;
        });
    }

    /** Waits until the thread is parked, with or without a timeout. */
    public static void parked(Thread thread) {
        until(thread + " is parked", () -> isParked(thread));
    }

    /** Starts a goroutine and returns once it is parked. */
    public static <T> Task<T> parkedTask(Callable<T> callable) {
        var thread = new AtomicReference<Thread>();
        Task<T> task = Go.async(() -> {
            thread.set(Thread.currentThread());
            return callable.call();
        });
        until("the goroutine has started", () -> thread.get() != null);
        parked(thread.get());
        return task;
    }

    /** The same as {@link #parkedTask}, for a body with no result. */
    public static Task<Void> parkedBody(Body body) {
        return parkedTask(callable(body));
    }

    static Callable<Void> callable(Body body) {
        return () -> {
            try {
                body.run();
                return null;
            } catch (Throwable failure) {
                throw GoException.unchecked(failure);
            }
        };
    }

    static boolean isParked(Thread thread) {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }
}
