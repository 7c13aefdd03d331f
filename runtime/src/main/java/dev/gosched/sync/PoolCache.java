package dev.gosched.sync;

import dev.gosched.internal.queue.Padded;
import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Processor;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One P's part of a {@link Pool}: a slot for that P alone, and a list for anyone. Callers are inside their M's gate. */
final class PoolCache extends Padded {
    // Not just an index, since another scheduler has a P with the same one.
    private final @Nullable Processor owner;

    // The slot still refers to an item that is out. The same one usually comes back, and then no reference is stored,
    // which would cost a collector's barrier.
    private @Nullable Object slot;
    private boolean slotIsFull;

    private final SpinLock lock = new SpinLock();
    private final ArrayDeque<Object> shared = new ArrayDeque<>();

    PoolCache(@Nullable Processor owner, Object first) {
        this.owner = owner;
        put(first, owner);
    }

    void put(Object item, @Nullable Processor caller) {
        if (!slotIsFull && owns(caller)) {
            if (slot != item) slot = item;
            slotIsFull = true;
            return;
        }
        lock.acquire();
        try {
            shared.addLast(item);
        } finally {
            lock.release();
        }
    }

    @Nullable
    Object takeNewest(@Nullable Processor caller) {
        if (!slotIsFull || !owns(caller)) return takeShared(true);
        slotIsFull = false;
        return slot;
    }

    @Nullable
    Object takeOldest() {
        return takeShared(false);
    }

    private boolean owns(@Nullable Processor caller) {
        return caller != null && caller == owner;
    }

    private @Nullable Object takeShared(boolean newest) {
        if (shared.isEmpty()) return null; // a hint, without the lock
        lock.acquire();
        Object item = newest ? shared.pollLast() : shared.pollFirst();
        lock.release();
        return item;
    }
}
