package dev.gosched.sync;

import static dev.gosched.internal.wait.WaitReason.WAIT_GROUP;

import dev.gosched.GoException;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.Waiter;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets overlapping calls for the same key share one execution, as in Go's {@code x/sync/singleflight}. Nothing is cached.
 *
 * @param <K> the keys, compared with {@code equals}
 * @param <V> the results
 */
public final class SingleFlight<K, V extends @Nullable Object> {
    private final ConcurrentHashMap<K, Flight> flights = new ConcurrentHashMap<>();

    /**
     * What a call gave.
     *
     * @param value the callable's result
     * @param shared whether more than one caller asked for it
     * @param <V> the result
     */
    public record Result<V extends @Nullable Object>(V value, boolean shared) {}

    /** One with no call under way. */
    public SingleFlight() {}

    /**
     * Calls the callable on this thread, unless a call for the key is under way, and then waits for that one. Every caller
     * gets its result or throws its failure. If the call fails because its own caller was cancelled, only that caller
     * throws, and one of the others calls its callable instead.
     *
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     * @throws java.util.concurrent.CancellationException if interrupted while waiting; the call goes on for the others
     * @throws IllegalStateException if the callable asks for its own key
     */
    public Result<V> call(K key, Callable<? extends V> callable) {
        Objects.requireNonNull(key, "the key is null");
        Objects.requireNonNull(callable, "the callable is null");
        Flight own = new Flight();
        for (Flight other; (other = flights.putIfAbsent(key, own)) != null; ) {
            if (other.follow()) return other.outcome();
        }
        own.lead(key, callable);
        return own.outcome();
    }

    /** Lets the next caller for the key start afresh. Those who wait for the call under way still get its outcome. */
    public void forget(K key) {
        flights.remove(Objects.requireNonNull(key, "the key is null"));
    }

    private final class Flight extends WaitLock {
        private final Thread leader = Thread.currentThread();
        private final WaitQueue followers = new WaitQueue();
        private boolean shared;
        private boolean landed;
        private boolean abandoned;
        private @Nullable V value;
        private @Nullable Throwable failure;

        void lead(K key, Callable<? extends V> callable) {
            try {
                value = callable.call();
            } catch (Throwable thrown) {
                failure = thrown;
                abandoned = Interrupts.cutShort(thrown);
            }
            try {
                flights.remove(key, this); // first, so that whoever comes too late finds the way clear
            } finally {
                lock();
                landed = true;
                WaitNode waiting = followers.claimAll();
                unlock();
                WaitNode.completeAll(waiting, null);
            }
        }

        /** Waits for the outcome. False if the leader was cancelled, or if the flight was over before this request. */
        boolean follow() {
            Waiter waiter = null;
            lock();
            try {
                if (landed) return false;
                if (leader != Thread.currentThread()) {
                    waiter = followers.join(WAIT_GROUP, null);
                    shared = true;
                }
            } finally {
                unlock();
            }
            if (waiter == null) throw new IllegalStateException("a SingleFlight call asked for its own key");
            if (!followers.await(waiter, this)) throw Interrupts.during(WAIT_GROUP);
            return !abandoned;
        }

        @SuppressWarnings("NullAway") // the value is null only if V allows it
        Result<V> outcome() {
            if (failure != null) throw GoException.unchecked(failure);
            return new Result<>(value, shared);
        }
    }
}
