package dev.gosched;

import static dev.gosched.internal.wait.WaitReason.CHAN_RECEIVE;
import static dev.gosched.internal.wait.WaitReason.CHAN_SEND;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.Requirements;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A lock, a ring and two queues of waiters. Whoever arrives second completes the transfer before waking the other, so
 * nobody retries and nobody can barge in.
 */
sealed class Channel<T> extends WaitLock implements Chan<T> permits TimerChannel {
    /** What a receive gives once the channel is closed and drained, and what a waiter is given when it closes. */
    static final Object CLOSED = new Object();

    static {
        if (Requirements.areMet()) Jdk.linkEarly(TimerChannel.class);
    }

    private static final Object SENT = new Object();
    private static final Object[] NO_BUFFER = {};
    private static final int FIRST_BUFFER_LENGTH = 128;
    private static final int MAX_BUFFER_LENGTH = Integer.MAX_VALUE - 8;

    final WaitQueue senders = new WaitQueue();
    final WaitQueue receivers = new WaitQueue();
    private final int capacity;
    private @Nullable Object[] buffer = NO_BUFFER;
    private int head;
    private int size;
    boolean closed;

    /** Whether nothing is ever sent on it, so that once it is ready it stays so. */
    final boolean isSignal;

    // Set together with closed, so whoever has seen the end may read it without the lock.
    private @Nullable Throwable failure;

    Channel(int capacity) {
        this(capacity, false);
    }

    private Channel(int capacity, boolean isSignal) {
        this.capacity = capacity;
        this.isSignal = isSignal;
    }

    /** A channel that is only ever closed, to say that something has ended. */
    static <T> Channel<T> signal() {
        return new Channel<>(0, true);
    }

    @Override
    public final void send(T value) {
        if (!(sendOrJoin(value, true) instanceof Waiter waiter)) return;
        if (!senders.await(waiter, this)) throw Interrupts.during(CHAN_SEND);
        if (waiter.takeItem() == CLOSED) throw sendOnClosed();
    }

    @Override
    public final boolean trySend(T value) {
        return sendOrJoin(value, false) != null;
    }

    @Override
    public final T receive() {
        return element(receiveItem());
    }

    @Override
    public final @Nullable T receiveOrNull() {
        Object item = receiveItem();
        if (item != CLOSED) return element(item);
        throwIfFailed();
        return null;
    }

    @Override
    public final @Nullable T tryReceive() {
        Object item = isSurelyEmpty() ? null : receiveOrJoin(false);
        return item == null ? null : element(item);
    }

    @Override
    public final Case onSend(@Nullable T value) {
        return new Send(this, value);
    }

    @Override
    public final Receive<T> onReceive() {
        return new Receive<>(this);
    }

    @Override
    public final void close() {
        if (!tryClose(null) && failure == null) throw new ChannelClosedException("close of closed channel");
    }

    @Override
    public final void close(Throwable cause) {
        Objects.requireNonNull(cause, "the failure is null");
        if (tryClose(cause instanceof ChannelFailedException upstream ? upstream.getCause() : cause)) return;
        throw closedException("close of closed channel", cause);
    }

    @Override
    public final int size() {
        lock();
        int count = size;
        unlock();
        return count;
    }

    @Override
    public final int capacity() {
        return capacity;
    }

    /** Such as {@code Chan@1b6d3586[2 of 8, closed]}. It shows no element, and takes no lock, for a debugger's sake. */
    @Override
    public String toString() {
        String contents = capacity == 0 ? "unbuffered" : size + " of " + capacity;
        String end = failure != null ? ", failed: " + failure : closed ? ", closed" : "";
        String waiting = !senders.isEmpty() ? ", senders wait" : !receivers.isEmpty() ? ", receivers wait" : "";
        return "Chan@" + Integer.toHexString(hashCode()) + "[" + contents + end + waiting + "]";
    }

    /** False if it was closed already. */
    final boolean tryClose(@Nullable Throwable cause) {
        lock();
        boolean wasOpen = !closed;
        if (wasOpen) failure = cause;
        closed = true;
        WaitNode waitingReceivers = receivers.claimAll();
        WaitNode waitingSenders = senders.claimAll();
        unlock();
        WaitNode.completeAll(waitingSenders, CLOSED);
        WaitNode.completeAll(waitingReceivers, CLOSED);
        return wasOpen;
    }

    /** {@link #SENT}. Otherwise the caller's waiter, or null if it will not wait. */
    private @Nullable Object sendOrJoin(T value, boolean wait) {
        requireElement(value);
        WaitNode receiver = null;
        lock();
        try {
            if (!closed) {
                receiver = receivers.claimFirst();
                if (receiver == null && put(value)) return SENT;
                if (receiver == null) return wait ? senders.join(CHAN_SEND, value) : null;
            }
        } finally {
            unlock();
        }
        if (receiver == null) throw sendOnClosed();
        receiver.complete(value);
        return SENT;
    }

    private Object receiveItem() {
        Object item = receiveOrJoin(true);
        if (!(item instanceof Waiter waiter)) return Objects.requireNonNull(item);
        if (receivers.await(waiter, this)) return Objects.requireNonNull(waiter.takeItem());
        receiverLeft();
        throw Interrupts.during(CHAN_RECEIVE);
    }

    /** An element or {@link #CLOSED}. Otherwise the caller's waiter, or null if it will not wait. */
    final @Nullable Object receiveOrJoin(boolean wait) {
        WaitNode sender;
        Object item;
        lock();
        try {
            sender = senders.claimFirst();
            item = take(sender);
            if (item == null && wait) {
                receiverJoining();
                return receivers.join(CHAN_RECEIVE, null);
            }
        } finally {
            unlock();
        }
        if (sender != null) sender.complete(null);
        return item;
    }

    /**
     * True only if it was open and had nothing to receive at one instant of the call, which writes nothing shared. The first
     * look at the lock orders this after every operation that has begun. The second catches a close that has taken the
     * waiting senders away and does not show as closed yet.
     */
    boolean isSurelyEmpty() {
        if (looksReceivable()) return false;
        giveWay();
        if (holder() != FREE || size > 0 || !senders.isEmpty()) return false;
        VarHandle.acquireFence();
        return holder() == FREE && !closed;
    }

    /** Whether it has been closed. This writes nothing shared, and waits out a close that is under way. */
    final boolean isClosed() {
        awaitFree();
        boolean isClosed = closed;
        VarHandle.acquireFence();
        return isClosed;
    }

    /** What taking the lock would do for a goroutine that has lost its P, so that a loop of polls gives way. */
    static void giveWay() {
        StackRoom.check();
        Machine.checkpoint();
    }

    // The rest are the steps that a select shares. They need the lock, unless they say otherwise.

    /** Whether a send would go through, or fail. A hint without the lock. */
    final boolean looksSendable() {
        return size < capacity || !receivers.isEmpty() || closed;
    }

    /** Whether a receive would go through, or see the end. A hint without the lock. */
    boolean looksReceivable() {
        return size > 0 || !senders.isEmpty() || closed;
    }

    /** Buffers the value if there is room. */
    private boolean put(Object value) {
        if (size == buffer.length && !grow()) return false;
        int tail = head - (buffer.length - size);
        buffer[tail < 0 ? tail + buffer.length : tail] = value;
        size++;
        return true;
    }

    /**
     * The oldest element, {@link #CLOSED}, or null if there is neither.
     *
     * @param sender the oldest waiting sender, claimed; its value is taken or fills the freed slot
     */
    @Nullable
    Object take(@Nullable WaitNode sender) {
        if (size == 0) return sender != null ? sender.item() : closed ? CLOSED : null;
        Object element = buffer[head];
        buffer[head] = sender != null ? sender.item() : null; // a sender waits only when the tail has met the head
        if (++head == buffer.length) head = 0;
        if (sender == null) size--;
        return element;
    }

    /** A receiver is about to wait. */
    void receiverJoining() {}

    /** A receiver has stopped waiting, with nothing. Called without the lock. */
    void receiverLeft() {}

    private boolean grow() {
        if (size == capacity) return false;
        long wanted = Math.min(capacity, Math.max(FIRST_BUFFER_LENGTH, 2L * size));
        if (size == MAX_BUFFER_LENGTH) throw new OutOfMemoryError("a channel's buffer cannot be longer");
        @Nullable Object[] longer = new Object[(int) Math.min(wanted, MAX_BUFFER_LENGTH)];
        System.arraycopy(buffer, head, longer, 0, size - head);
        System.arraycopy(buffer, 0, longer, size - head, head);
        buffer = longer;
        head = 0;
        return true;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    final <E> E element(Object item) {
        if (item == CLOSED) throw receiveAtEnd();
        return (E) item;
    }

    private ChannelClosedException receiveAtEnd() {
        throwIfFailed();
        return new ChannelClosedException("receive from closed channel");
    }

    /** For a caller that has seen the end of the channel. */
    final @Nullable Throwable failure() {
        return failure;
    }

    /** For a caller that has seen the end of the channel. */
    final void throwIfFailed() {
        if (failure != null) throw new ChannelFailedException(failure);
    }

    static Object requireElement(@Nullable Object value) {
        return Objects.requireNonNull(value, "a channel does not carry null elements");
    }

    final ChannelClosedException sendOnClosed() {
        return closedException("send on closed channel", failure);
    }

    private static ChannelClosedException closedException(String message, @Nullable Throwable cause) {
        ChannelClosedException exception = new ChannelClosedException(message);
        if (cause != null) exception.initCause(cause);
        return exception;
    }
}
