package dev.gosched.testing;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Stands in for the default uncaught-exception handler until closed. */
public final class Uncaught implements AutoCloseable {
    private final Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    private Uncaught() {}

    public static Uncaught capture() {
        var uncaught = new Uncaught();
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> uncaught.failures.add(failure));
        return uncaught;
    }

    /** Waits for a failure and removes it. */
    public Throwable next() {
        Await.until("a failure is reported", () -> !failures.isEmpty());
        return failures.remove();
    }

    /** The failures so far that {@link #next} has not removed. */
    public List<Throwable> all() {
        return List.copyOf(failures);
    }

    @Override
    public void close() {
        Thread.setDefaultUncaughtExceptionHandler(before);
    }
}
