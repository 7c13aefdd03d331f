package dev.gosched.testing;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.GoException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** The kinds of thread between which every primitive must work. */
public enum ThreadKind {
    GOROUTINE,
    PLATFORM,
    /** A plain virtual thread on the JDK's scheduler, provided that a platform thread starts it. */
    VIRTUAL,
    /** A plain virtual thread that a goroutine started, and that gosched therefore runs. */
    ADOPTED;

    /** Every ordered pair of kinds, as a method source. */
    public static Stream<Arguments> pairs() {
        return Stream.of(values()).flatMap(first -> Stream.of(values()).map(second -> Arguments.of(first, second)));
    }

    /** Returns once the code has its thread. */
    public <T> Started<T> call(Callable<T> callable) {
        var started = new Started<T>();
        Runnable code = () -> started.run(callable);
        switch (this) {
            case GOROUTINE -> Go.go(code::run);
            case PLATFORM -> Thread.ofPlatform().daemon().start(code);
            case VIRTUAL -> Thread.startVirtualThread(code);
            case ADOPTED -> Go.go(() -> Thread.startVirtualThread(code));
        }
        started.thread.join();
        return started;
    }

    /** The same as {@link #call}, for a body with no result. */
    public Started<Void> start(Body body) {
        return call(Await.callable(body));
    }

    /** Returns once the body is parked. */
    public Started<Void> startParked(Body body) {
        return start(body).parked();
    }

    /** Runs so many bodies at once, on each kind in turn, and waits for all. */
    public static void runMixed(int count, IntFunction<Body> bodies) {
        IntStream.range(0, count)
                .mapToObj(i -> values()[i % values().length].start(bodies.apply(i)))
                .toList()
                .forEach(Started::join);
    }

    /** Code that has been started. Waiting for it relies on none of gosched's primitives. */
    public static final class Started<T> {
        private final CompletableFuture<Thread> thread = new CompletableFuture<>();
        private final CountDownLatch ended = new CountDownLatch(1);
        private T result;
        private Throwable failure;

        Started() {}

        void run(Callable<T> callable) {
            thread.complete(Thread.currentThread());
            try {
                result = callable.call();
            } catch (Throwable e) {
                failure = e;
            }
            ended.countDown();
        }

        public Thread thread() {
            return thread.join();
        }

        /** Waits until it is parked, and fails if it ends instead. */
        public Started<T> parked() {
            Thread runner = thread();
            Await.until(runner + " is parked", () -> isDone() || Await.isParked(runner));
            if (isDone()) throw new AssertionError("ended with " + result + " where it should block", failure);
            return this;
        }

        public boolean isDone() {
            return ended.getCount() == 0;
        }

        /** Waits for its result, or throws its failure. */
        public T join() {
            try {
                if (!ended.await(Await.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                    throw new AssertionError("still at " + Arrays.toString(thread().getStackTrace()));
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            if (failure != null) throw GoException.unchecked(failure);
            return result;
        }
    }
}
