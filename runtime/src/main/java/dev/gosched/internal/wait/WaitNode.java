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

    /** What the waiter brings, and then what it is given. */
    @Nullable
    Object item;

    WaitNode(@Nullable Waiter waiter, int index) {
        this.waiter = waiter != null ? waiter : (Waiter) this;
        this.index = index;
    }

    /** What the waiter brought. For the holder of the queue's lock, or of the claim. */
    public final @Nullable Object item() {
        return item;
    }

    /** For the waiter, once the node is in no queue: what it was given. The node lets go of it. */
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
