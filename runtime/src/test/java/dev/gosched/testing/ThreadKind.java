package dev.gosched.testing;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.GoException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The kinds of thread between which every primitive must work. */
public enum ThreadKind {
    GOROUTINE,
    PLATFORM,
    VIRTUAL;

    /** A body that has been started. */
    public record Started(Thread thread, CompletableFuture<Boolean> outcome) {
        /** Waits for the end, and throws what the body threw. */
        public void join() {
            Throwable failure = outcome.handle((_, thrown) -> thrown).join();
            if (failure != null) throw GoException.unchecked(failure);
        }

        public boolean isDone() {
            return outcome.isDone();
        }
    }

    /** Runs so many bodies at once, on each kind in turn, and waits for all. */
    public static void runMixed(int count, IntFunction<Body> bodies) {
        IntStream.range(0, count)
                .mapToObj(i -> values()[i % values().length].start(bodies.apply(i)))
                .toList()
                .forEach(Started::join);
    }

    /** Returns once the body has its thread. */
    public Started start(Body body) {
        var thread = new AtomicReference<Thread>();
        var outcome = new CompletableFuture<Boolean>();
        Runnable task = () -> {
            thread.set(Thread.currentThread());
            try {
                body.run();
                outcome.complete(true);
            } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
            }
        };
        switch (this) {
            case GOROUTINE -> Go.go(task::run);
            case PLATFORM -> Thread.ofPlatform().daemon().start(task);
            case VIRTUAL -> Thread.startVirtualThread(task);
        }
        Await.until("the thread has started", () -> thread.get() != null);
        return new Started(thread.get(), outcome);
    }

    /** Returns once the body is parked. */
    public Started startParked(Body body) {
        Started started = start(body);
        Await.parked(started.thread());
        if (started.isDone()) {
            started.join();
            throw new AssertionError("the body ended without waiting");
        }
        return started;
    }
}
