package dev.gosched;

import java.time.Duration;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a channel: Go's {@code chan<- T}.
 *
 * @param <T> the elements
 */
public interface SendChan<T> extends AutoCloseable {
    /**
     * Gives the value to the oldest waiting receiver, or else buffers it, or else waits.
     *
     * @throws ChannelClosedException if the channel is closed, also during the wait
     * @throws java.util.concurrent.CancellationException if interrupted while waiting; the value was then not sent
     * @throws NullPointerException if the value is null
     */
    void send(T value);

    /**
     * The same as {@link #send(Object)}, unless the context is done first, or already.
     *
     * @throws java.util.concurrent.CancellationException as {@link Context#throwIfDone} does; the value was then not sent
     */
    default void send(Context context, T value) {
        Context.required(context).throwIfDone();
        if (!trySend(value)) context.perform(onSend(value));
    }

    /**
     * Sends only if that needs no wait, and says whether it did.
     *
     * @throws ChannelClosedException if the channel is closed
     */
    boolean trySend(T value);

    /** The same as {@link #send(Object)}, but gives up after the timeout. It says whether the value was sent. */
    default boolean trySend(T value, Duration timeout) {
        return TimerChannel.within(timeout, onSend(value));
    }

    /**
     * Subscribes, sends everything that is published, and returns when the publisher completes. The channel stays open. It
     * requests no further ahead than the channel's capacity, at least 1 and at most 128. If a send fails or the caller is
     * interrupted, the subscription is cancelled and what was requested ahead is dropped.
     *
     * @throws GoException around the publisher's checked failure, after the elements before it; an unchecked one as it is
     */
    default void sendAll(Flow.Publisher<? extends T> publisher) {
        ChannelSubscriber.forward(publisher, this);
    }

    /** A case of {@link Go#select} that sends the value. It may be null only if {@link Case#when} disables the case. */
    Case onSend(@Nullable T value);

    /**
     * Ends sending. Receivers get what is buffered and then see the end; waiting senders fail.
     *
     * @throws ChannelClosedException if it is closed already, unless that was with a failure
     */
    @Override
    void close();

    /**
     * Ends sending because of a failure. Receivers get what is buffered, and then a {@link ChannelFailedException} around
     * the failure wherever they would have seen the end. Given such an exception, it passes on the cause. A later
     * {@link #close()} does nothing, so that one may stand in a {@code finally} block.
     *
     * @throws ChannelClosedException around the failure, if it is closed already
     */
    void close(Throwable failure);

    /** How many elements are buffered. */
    int size();

    /** How many elements can be buffered. */
    int capacity();
}
