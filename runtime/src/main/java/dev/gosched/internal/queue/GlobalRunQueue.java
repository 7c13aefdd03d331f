package dev.gosched.internal.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The unbounded FIFO that all Ps share. Its links are in its items, so adding needs no memory and a wake-up cannot fail. An
 * item that is here already keeps its place, which serves as well as a second entry would.
 */
@SuppressWarnings({"NonAtomicVolatileUpdate", "unchecked"}) // the size is written under the lock, and every item is a T
public final class GlobalRunQueue<T extends GlobalRunQueue.Item> extends Padded {
    private static final VarHandle SIZE = Handles.field(MethodHandles.lookup(), "size", int.class);

    /** Something that can be queued. */
    public abstract static class Item {
        // Null unless it is queued. The last one leads to itself.
        private @Nullable Item next;
    }

    private final SpinLock lock = new SpinLock();
    private @Nullable Item first;
    private @Nullable Item last;
    private volatile int size;
    private int departures;

    /** Told of each item that a ring spills here. */
    public @Nullable Consumer<? super T> onOverflow;

    /** Adds with a full fence. */
    public void add(T item) {
        lock.acquire();
        size = size + link(item);
        lock.release();
    }

    /** Adds some of a ring's items, from a position on. */
    void addAll(LocalRunQueue<T> ring, int position, int count) {
        Consumer<? super T> observer = onOverflow;
        for (int i = 0; observer != null && i < count; i++) observer.accept(ring.taken(position + i));
        lock.acquire();
        int added = 0;
        for (int i = 0; i < count; i++) added += link(ring.taken(position + i));
        size = size + added;
        lock.release();
    }

    public @Nullable T poll() {
        if (isEmpty()) return null;
        lock.acquire();
        T item = size > 0 ? removeFirst() : null;
        if (item != null) SIZE.setRelease(this, size - 1);
        lock.release();
        return item;
    }

    /**
     * Moves one P's share to the tail of its ring, filling at most half of the room there.
     *
     * @return how many moved
     */
    public int moveShareTo(LocalRunQueue<T> local, int procs) {
        if (isEmpty()) return 0;
        lock.acquire();
        int count = Math.min(Math.min(size, size / procs + 1), local.room() / 2);
        for (int i = 0; i < count; i++) local.append(removeFirst());
        SIZE.setRelease(this, size - count);
        lock.release();
        return count;
    }

    public void copyTo(List<T> items) {
        lock.acquire();
        try {
            for (Item item = first; item != null; item = item == last ? null : item.next) items.add((T) item);
        } finally {
            lock.release();
        }
    }

    public int size() {
        return size;
    }

    /** How many items have ever left. It wraps around, and is only a hint. */
    public int departures() {
        return departures;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    /** Returns how many it added. */
    private int link(Item item) {
        if (item.next != null) return 0;
        item.next = item;
        if (last != null) last.next = item;
        else first = item;
        last = item;
        return 1;
    }

    private T removeFirst() {
        Item item = Objects.requireNonNull(first);
        if (item == last) last = null;
        first = last == null ? null : item.next;
        item.next = null;
        departures++;
        return (T) item;
    }
}
