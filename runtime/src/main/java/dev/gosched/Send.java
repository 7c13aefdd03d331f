package dev.gosched;

import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import org.jspecify.annotations.Nullable;

/** What {@link SendChan#onSend} returns. */
final class Send extends ChannelCase<Channel<?>> {
    private final @Nullable Object value;

    Send(Channel<?> channel, @Nullable Object value) {
        super(channel);
        this.value = value;
    }

    @Override
    boolean looksReady() {
        Channel.requireElement(value); // here, since every select asks this of every case before it acts
        return channel.looksSendable();
    }

    @Override
    @SuppressWarnings("unchecked")
    boolean tryNow() {
        return ((Channel<Object>) channel).trySend(Channel.requireElement(value));
    }

    @Override
    WaitQueue queue() {
        return channel.senders;
    }

    @Override
    void join(WaitNode node) {
        channel.senders.add(node, value);
    }

    @Override
    void finish(@Nullable Object item) {
        if (item == Channel.CLOSED) throw channel.sendOnClosed();
    }
}
