package dev.gosched;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a channel: Go's {@code <-chan T}. An interrupt ends a wait with a
 * {@link java.util.concurrent.CancellationException}, and no element is taken.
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

    /** The oldest element, waiting for one if need be; null once the channel is closed and drained. */
    @Nullable
    T receiveOrNull();

    /**
     * The oldest element, or null if there is none just now.
     *
     * @throws ChannelClosedException once the channel is closed and drained
     */
    @Nullable
    T tryReceive();

    /** A case of {@link Go#select} that receives an element, or sees that the channel is closed and drained. */
    Receive<T> onReceive();

    /** How many elements are buffered. */
    int size();

    /** How many elements can be buffered. */
    int capacity();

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
