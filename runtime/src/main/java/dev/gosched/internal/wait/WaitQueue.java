package dev.gosched.internal.wait;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.queue.Ring;
import org.jspecify.annotations.Nullable;

/**
 * Threads that wait for the same thing, oldest first. Channels, select and locks all block through this and
 * {@link Waiter}. Callers hold the owning primitive's {@link WaitLock}, except for {@code await} and {@code giveUp}.
 *
 * <p>A queue that is not empty may have no node to claim, since a select's nodes stay queued for a moment after another
 * of its cases has won.
 */
public final class WaitQueue extends Ring<WaitNode> {

    /** Queues the calling thread, which must then unlock and {@link #await}. */
    public Waiter join(WaitReason reason, @Nullable Object item) {
        Waiter waiter = Waiter.ofCaller().begin(reason);
        add(waiter, item);
        return waiter;
    }

    /** Like {@link #join}, but at the front of the queue. */
    public Waiter joinFront(WaitReason reason, @Nullable Object item) {
        Waiter waiter = join(reason, item);
        remove(waiter);
        addFirst(waiter);
        return waiter;
    }

    public void add(WaitNode node, @Nullable Object item) {
        node.item = item;
        addLast(node);
    }

    /** Takes the oldest node whose wait is still undecided. The caller must complete it. */
    public @Nullable WaitNode claimFirst() {
        for (WaitNode node; (node = pollFirst()) != null; ) {
            if (node.waiter.claim(node)) return node;
        }
        return null;
    }

    /** Claims every node, for {@link WaitNode#completeAll}. */
    public @Nullable WaitNode claimAll() {
        WaitNode chain = null;
        for (WaitNode node; (node = claimFirst()) != null; chain = node) node.next = chain;
        return chain;
    }

    /** Waits until completed or interrupted; see {@link #await(Waiter, WaitLock, long, boolean)}. */
    public boolean await(Waiter waiter, WaitLock lock) {
        return waiter.completesInOnePark() || await(waiter, lock, NEVER, true);
    }

    /**
     * Parks the thread that joined. The interrupt status is left as it is.
     *
     * @param deadline on the {@linkplain Caller#clock current clock}
     * @return true if it was completed; false if it gave up and has left the queue, unseen by any waker
     */
    public boolean await(Waiter waiter, WaitLock lock, long deadline, boolean interruptible) {
        try {
            if (waiter.await(deadline, interruptible)) return true;
        } catch (VirtualMachineError cannotPark) {
            if (giveUp(waiter, lock)) throw cannotPark;
            return true;
        }
        return !giveUp(waiter, lock);
    }

    /** Leaves the queue. False if a waker got there first, in which case its result has arrived. */
    public boolean giveUp(Waiter waiter, WaitLock lock) {
        lock.lockToFinish();
        boolean left = remove(waiter);
        lock.unlock();
        if (left) waiter.abandon();
        else waiter.await(NEVER, false);
        return left;
    }
}
