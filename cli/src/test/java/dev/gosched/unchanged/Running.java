package dev.gosched.unchanged;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** A thread and what comes of it. Every wait is bounded, by less than any timeout that could hide a lost wake-up. */
record Running<T>(Thread thread, FutureTask<T> outcome) {
    interface Action {
        void run() throws Exception;
    }

    static final int LIMIT_SECONDS = 20;
    static final boolean UNDER_AGENT = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(option -> option.matches("-javaagent:.*gosched.jar"));

    /** Plain virtual threads under the agent, and goroutines without it. */
    static final ThreadFactory ON_GOSCHED = UNDER_AGENT ? Thread.ofVirtual().factory() : Go.threadFactory();

    static <T> Running<T> call(ThreadFactory threads, Callable<T> callable) {
        var outcome = new FutureTask<>(callable);
        Thread thread = threads.newThread(outcome);
        thread.start();
        return new Running<>(thread, outcome);
    }

    static <T> Running<T> call(Callable<T> callable) {
        return call(ON_GOSCHED, callable);
    }

    static Running<Void> start(Action action) {
        return call(() -> {
            action.run();
            return null;
        });
    }

    static void until(String description, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            if (System.nanoTime() - start > SECONDS.toNanos(LIMIT_SECONDS)) {
                throw new AssertionError("waited in vain until " + description);
            }
            LockSupport.parkNanos(100_000);
        }
    }

    Running<T> inState(Thread.State state) throws Exception {
        until(thread + " is " + state, () -> isStillRunning() && thread.getState() == state);
        return this;
    }

    Running<T> parked() throws Exception {
        until(
                thread + " is parked",
                () -> isStillRunning() && thread.getState().name().endsWith("WAITING"));
        return this;
    }

    private boolean isStillRunning() throws Exception {
        if (outcome.isDone()) {
            throw new AssertionError("it did not wait, and gave " + outcome.get());
        }
        return true;
    }

    T result() throws InterruptedException, ExecutionException, TimeoutException {
        return outcome.get(LIMIT_SECONDS, SECONDS);
    }

    Throwable failure() throws InterruptedException, TimeoutException {
        try {
            throw new AssertionError("it did not fail, and gave " + result());
        } catch (ExecutionException e) {
            return e.getCause();
        }
    }
}
