package dev.gosched.internal.wait;

import dev.gosched.internal.queue.Ring;
import org.jspecify.annotations.Nullable;

/**
 * A thread's place in one {@link WaitQueue}. A waker <em>claims</em> it under the queue's lock, which decides the wait,
 * and {@link #complete}s it after unlocking.
 */
public sealed class WaitNode extends Ring.Node permits Waiter {
    final Waiter waiter;
    private final int index;

    /** Chains the nodes that one waker has claimed. */
    @Nullable
    WaitNode next;

    /** Before the wait, the value that the waiter offers, such as an element to send. Afterwards, its result. */
    @Nullable
    Object item;

    WaitNode(@Nullable Waiter waiter, int index) {
        this.waiter = waiter != null ? waiter : (Waiter) this;
        this.index = index;
    }

    /** The value that the waiter offered. The caller holds the queue's lock, or has claimed the node. */
    public final @Nullable Object item() {
        return item;
    }

    /** Returns the waiter's result and clears it. The waiter calls this once the node is in no queue. */
    public final @Nullable Object takeItem() {
        Object taken = item;
        item = null;
        return taken;
    }

    /** Gives the waiter its result and wakes it. */
    public final void complete(@Nullable Object result) {
        item = result;
        waiter.finish(index);
    }

    /** Reverses the chain that {@link WaitQueue#claimAll} returned. */
    public static @Nullable WaitNode oldestFirst(@Nullable WaitNode chain) {
        WaitNode reversed = null;
        while (chain != null) {
            WaitNode node = chain;
            chain = node.next;
            node.next = reversed;
            reversed = node;
        }
        return reversed;
    }

    /** Completes the nodes that {@link WaitQueue#claimAll} returned, newest first, as Go does. */
    public static void completeAll(@Nullable WaitNode chain, @Nullable Object result) {
        while (chain != null) {
            WaitNode node = chain;
            chain = node.next;
            node.next = null;
            node.complete(result);
        }
    }
}
