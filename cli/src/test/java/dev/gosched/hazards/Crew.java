package dev.gosched.hazards;

import dev.gosched.Body;
import dev.gosched.Go;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts plain virtual threads and goroutines by turns. A failure of either goes to the error output. */
final class Crew {
    // Plain virtual threads do not run on a copy of gosched that an application bundles.
    private static final boolean IS_BUNDLED = Crew.class.getClassLoader() != ClassLoader.getSystemClassLoader();

    private final AtomicInteger running = new AtomicInteger();
    private int started;

    Crew start(int count, Body body) {
        Runnable task = () -> {
            try {
                body.run();
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            } finally {
                running.decrementAndGet();
            }
        };
        running.addAndGet(count);
        for (int i = 0; i < count; i++) {
            if (started++ % 2 == 0 && !IS_BUNDLED) Thread.startVirtualThread(task);
            else Go.go(task::run);
        }
        return this;
    }

    boolean isDone() {
        return running.get() == 0;
    }

    void await() {
        Watchdog.await("the threads to end", this::isDone);
    }
}
