package dev.gosched;

/**
 * A channel, as in Go, between any kinds of thread. Elements are never null.
 *
 * @param <T> the elements
 */
public sealed interface Chan<T> extends SendChan<T>, ReceiveChan<T> permits Channel {
    /** A channel on which each sender waits for a receiver. */
    static <T> Chan<T> unbuffered() {
        return new Channel<>(0);
    }

    /**
     * A channel that holds up to so many elements; 0 makes it unbuffered. Its memory grows with use.
     *
     * @throws IllegalArgumentException if the capacity is negative
     */
    static <T> Chan<T> buffered(int capacity) {
        if (capacity < 0)
            throw new IllegalArgumentException("channel capacity must not be negative, but is " + capacity);
        return new Channel<>(capacity);
    }
}
