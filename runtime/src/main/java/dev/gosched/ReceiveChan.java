package dev.gosched;

import java.time.Duration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a channel: Go's {@code <-chan T}. An interrupt ends a wait with a
 * {@link java.util.concurrent.CancellationException}, and no element is taken. If the channel was
 * {@linkplain SendChan#close(Throwable) closed with a failure}, every way of receiving throws
 * {@link ChannelFailedException} where it would have seen the end.
 *
 * @param <T> the elements
 */
public interface ReceiveChan<T> extends Iterable<T> {
    /**
     * The oldest element, waiting for one if need be.
     *
     * @throws ChannelClosedException once the channel is closed and drained
     */
    T receive();

    /**
     * The same as {@link #receive()}, unless the context is done first, or already.
     *
     * @throws java.util.concurrent.CancellationException as {@link Context#throwIfDone} does; no element was then taken
     */
    default T receive(Context context) {
        Receive<T> next = onReceive();
        Context.required(context).perform(next);
        return next.value();
    }

    /** The oldest element, waiting for one if need be; null once the channel is closed and drained. */
    @Nullable
    T receiveOrNull();

    /** The same as {@link #receive(Context)}, but null once the channel is closed and drained. */
    default @Nullable T receiveOrNull(Context context) {
        Receive<T> next = onReceive();
        Context.required(context).perform(next);
        return next.closed() ? null : next.value();
    }

    /**
     * The oldest element, or null if there is none just now.
     *
     * @throws ChannelClosedException once the channel is closed and drained
     */
    @Nullable
    T tryReceive();

    /** The same as {@link #receive()}, but gives null once the timeout has passed. */
    default @Nullable T tryReceive(Duration timeout) {
        Receive<T> next = onReceive();
        return TimerChannel.within(timeout, next) ? next.value() : null;
    }

    /** A case of {@link Go#select} that receives an element, or sees that the channel is closed and drained. */
    Receive<T> onReceive();

    /** How many elements are buffered. */
    int size();

    /** How many elements can be buffered. */
    int capacity();

    /**
     * Receives until the channel is closed and drained. The stream never splits, so it reads no further ahead than its
     * operations demand.
     */
    default Stream<T> stream() {
        int traits = Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT;
        return StreamSupport.stream(
                new Spliterators.AbstractSpliterator<T>(Long.MAX_VALUE, traits) {
                    @Override
                    public boolean tryAdvance(Consumer<? super T> action) {
                        T element = receiveOrNull();
                        if (element != null) action.accept(element);
                        return element != null;
                    }

                    @Override
                    public @Nullable Spliterator<T> trySplit() {
                        return null;
                    }
                },
                false);
    }

    /**
     * A publisher that receives only what its subscribers have requested. They compete for elements like any receivers, and
     * each is served by a goroutine of its own, which belongs to no {@link Go#run}. A subscriber completes when one of its
     * requests meets the end of the channel, or is given the channel's failure. Whatever it throws goes to the uncaught-exception handler.
     */
    default Flow.Publisher<T> toPublisher() {
        return subscriber -> ChannelSubscription.start(this, subscriber);
    }

    /** Receives until the channel is closed and drained. It is {@code hasNext} that takes an element. */
    @Override
    default Iterator<T> iterator() {
        return new Iterator<>() {
            private @Nullable T taken;

            @Override
            public boolean hasNext() {
                if (taken == null) taken = receiveOrNull();
                return taken != null;
            }

            @Override
            public T next() {
                T element = hasNext() ? taken : null;
                if (element == null) throw new NoSuchElementException("the channel is closed and drained");
                taken = null;
                return element;
            }
        };
    }
}
