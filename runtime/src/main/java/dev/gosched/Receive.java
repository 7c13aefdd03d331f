package dev.gosched;

import dev.gosched.internal.sched.WaitNode;
import dev.gosched.internal.sched.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * A receive case of {@link Go#select}, which holds what it last received. One goroutine may use it again and again, so a
 * select loop need not allocate.
 *
 * @param <T> the elements
 */
public final class Receive<T> extends ChannelCase {
    private @Nullable Object item;

    Receive(Channel<T> channel) {
        super(channel);
    }

    /**
     * The element that it received when a select last chose it.
     *
     * @throws ChannelClosedException if it saw the end of the channel instead
     * @throws IllegalStateException if no select has chosen it yet
     */
    public T value() {
        if (item == null) throw new IllegalStateException("no select has chosen this case yet");
        return Channel.element(item);
    }

    /** Whether a select has chosen it because the channel was closed and drained. Once true, it stays true. */
    public boolean closed() {
        return item == Channel.CLOSED;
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
