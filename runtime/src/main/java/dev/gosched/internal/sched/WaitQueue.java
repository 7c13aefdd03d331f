package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import org.jspecify.annotations.Nullable;

/**
 * Threads that wait for the same thing, oldest first: with {@link Waiter}, the one waiting mechanism under channels,
 * select, locks and timers. All but {@code await} need the {@link WaitLock} of the primitive that owns the queue.
 */
@SuppressWarnings("NullAway") // the links of a queued node are never null
public final class WaitQueue {
    // A ring, so that an empty queue takes one store to join.
    private @Nullable WaitNode first;

    /** Also a hint without the lock. A queue that is not empty may hold only selects that were decided elsewhere. */
    public boolean isEmpty() {
        return first == null;
    }

    public @Nullable WaitNode first() {
        return first;
    }

    /** Counts the nodes one by one. */
    public int size() {
        int size = 0;
        for (WaitNode node = first; node != null; node = node.next == first ? null : node.next) size++;
        return size;
    }

    /** Queues the calling thread, which must then unlock and {@link #await}. */
    public Waiter join(WaitReason reason, @Nullable Object item) {
        Waiter waiter = Waiter.ofCaller().begin(reason);
        add(waiter, item);
        return waiter;
    }

    /** The same, ahead of all others. */
    public Waiter joinFront(WaitReason reason, @Nullable Object item) {
        Waiter waiter = join(reason, item);
        first = waiter;
        return waiter;
    }

    public void add(WaitNode node, @Nullable Object item) {
        node.item = item;
        WaitNode head = first;
        if (head == null) {
            node.previous = node;
            node.next = node;
            first = node;
        } else {
            node.previous = head.previous;
            node.next = head;
            head.previous.next = node;
            head.previous = node;
        }
    }

    /** False if the node had left the queue already. */
    public boolean remove(WaitNode node) {
        WaitNode previous = node.previous;
        if (previous == null) return false;
        if (previous == node) {
            first = null;
        } else {
            previous.next = node.next;
            node.next.previous = previous;
            if (first == node) first = node.next;
        }
        node.previous = null;
        node.next = null;
        return true;
    }

    /** Takes the oldest node whose wait is still undecided. The caller must complete it. */
    public @Nullable WaitNode claimFirst() {
        for (WaitNode node; (node = first) != null; ) {
            remove(node);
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
