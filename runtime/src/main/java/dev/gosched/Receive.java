package dev.gosched;

import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * A receive case of {@link Go#select}, which holds what it received until its next select. One goroutine may use it again and again, so a
 * select loop need not allocate.
 *
 * @param <T> the elements
 */
public final class Receive<T> extends ChannelCase {
    private @Nullable Object item;
    private @Nullable Case disabled;

    Receive(Channel<T> channel) {
        super(channel);
    }

    /**
     * The element that it received in its latest select.
     *
     * @throws ChannelClosedException if it saw the end of the channel instead
     * @throws IllegalStateException unless its latest select chose it
     */
    public T value() {
        if (item == null)
            throw new IllegalStateException(
                    "this case has no value, since its latest select, if any, did not choose it");
        return Channel.element(item);
    }

    /** Whether a select has chosen it because the channel was closed and drained. Once true, it stays true. */
    public boolean closed() {
        return item == Channel.CLOSED;
    }

    @Override
    Case disabled() {
        if (disabled == null) disabled = new Marker(this);
        return disabled;
    }

    @Override
    void forget() {
        if (item != null && item != Channel.CLOSED) item = null;
    }

    @Override
    boolean looksReady() {
        return channel.looksReceivable();
    }

    @Override
    boolean tryNow() {
        Object received = channel.receiveOrJoin(false);
        if (received != null) item = received;
        return received != null;
    }

    @Override
    WaitQueue queue() {
        return channel.receivers;
    }

    @Override
    void join(WaitNode node) {
        channel.receiverJoining();
        channel.receivers.add(node, null);
    }

    @Override
    void withdrawn() {
        channel.receiverLeft();
    }

    @Override
    void finish(@Nullable Object received) {
        item = received;
    }
}
