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
public final class Receive<T> extends ChannelCase<Channel<?>> {
    private @Nullable Object item;
    private @Nullable Case disabled;

    Receive(Channel<T> channel) {
        super(channel);
    }

    /**
     * The element that it received in its latest select.
     *
     * @throws ChannelClosedException if it saw the end of the channel instead
     * @throws ChannelFailedException if that end was a failure
     * @throws IllegalStateException unless its latest select chose it
     */
    public T value() {
        if (item == null)
            throw new IllegalStateException(
                    "this case has no value, since its latest select, if any, did not choose it");
        return channel.element(item);
    }

    /**
     * Whether a select has chosen it because the channel was closed and drained. Once true, it stays true.
     *
     * @throws ChannelFailedException in place of true, if the channel was closed with a failure
     */
    public boolean closed() {
        if (item != Channel.CLOSED) return false;
        channel.throwIfFailed();
        return true;
    }

    /** The failure of the channel, if a select has thrown it for this case. It tells which of several channels failed. */
    public @Nullable Throwable failure() {
        return item == Channel.CLOSED ? channel.failure() : null;
    }

    /**
     * An arm of {@link Go#select(Arm, Arm...)} whose action turns the element into the select's result. At the end of the
     * channel, the select throws {@link ChannelClosedException}.
     */
    public <R extends @Nullable Object, X extends Throwable> Arm<R, X> then(
            CheckedFunction<? super T, ? extends R, X> action) {
        Arm.required(action);
        return new Arm<R, X>(this, () -> action.apply(value()));
    }

    /** The same, with a second action for the end of the channel. */
    public <R extends @Nullable Object, X extends Throwable> Arm<R, X> then(
            CheckedFunction<? super T, ? extends R, X> action, BlockingCall<? extends R, X> atEnd) {
        Arm.required(action);
        Arm.required(atEnd);
        return new Arm<R, X>(this, () -> closed() ? atEnd.call() : action.apply(value()));
    }

    /** The same as {@link #then(CheckedFunction)}, for an action with no result. */
    public <X extends Throwable> Arm<@Nullable Void, X> thenRun(CheckedConsumer<? super T, X> action) {
        Arm.required(action);
        return this.<X>thenRun(() -> action.accept(value()));
    }

    /** The same, with a second action for the end of the channel. */
    public <X extends Throwable> Arm<@Nullable Void, X> thenRun(
            CheckedConsumer<? super T, X> action, BlockingCall.Action<X> atEnd) {
        Arm.required(action);
        Arm.required(atEnd);
        return this.<X>thenRun(() -> {
            if (closed()) atEnd.run();
            else action.accept(value());
        });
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
    boolean isSignal() {
        return channel.isSignal;
    }

    @Override
    boolean isSurelyNotReady() {
        return channel.isSignal ? !channel.isClosed() : channel.isSurelyEmpty();
    }

    @Override
    boolean tryNow() {
        Object received = channel.receiveOrJoin(false);
        if (received != null) finish(received);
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
        if (received == Channel.CLOSED) channel.throwIfFailed();
    }
}
