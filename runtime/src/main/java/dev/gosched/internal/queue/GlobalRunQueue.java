package dev.gosched.internal.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An unbounded FIFO, one shard of the {@link ShardedQueue}.
 * It is a list of short arrays, which a collector copies far faster than a long
 * chain of items. If there is no memory for another array, items are linked through a field of their own, so adding
 * never fails and no wake-up is lost.
 */
@SuppressWarnings({"NonAtomicVolatileUpdate", "unchecked"}) // the size is written under the lock, and every item is a T
public final class GlobalRunQueue<T extends GlobalRunQueue.Item> extends Padded {
    private static final VarHandle SIZE = Handles.field(MethodHandles.lookup(), "size", int.class);

    private static final int SEGMENT_LENGTH = 128;

    /** Something that can be queued. */
    public abstract static class Item {
        // Null unless the item was queued while the heap was full. The last such item points to itself.
        private @Nullable Item next;
    }

    private final SpinLock lock = new SpinLock();
    private Segment first = new Segment();
    private Segment last = first;
    private @Nullable Item firstLinked;
    private @Nullable Item lastLinked;
    private volatile int size;
    private int departures;

    /** Told of each item that a ring spills here. */
    public @Nullable Consumer<? super T> onOverflow;

    /** Adds with a full fence. */
    public void add(T item) {
        lock.acquire();
        size = size + append(item);
        lock.release();
    }

    /** Adds some of a ring's items, from a position on. */
    void addAll(LocalRunQueue<T> ring, int position, int count) {
        Consumer<? super T> observer = onOverflow;
        for (int i = 0; observer != null && i < count; i++) observer.accept(ring.taken(position + i));
        lock.acquire();
        int added = 0;
        for (int i = 0; i < count; i++) added += append(ring.taken(position + i));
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
            for (Item item = firstLinked; item != null; item = item == lastLinked ? null : item.next)
                items.add((T) item);
            for (Segment segment = first; segment != null; segment = segment.next) {
                for (int i = segment.start; i < segment.end; i++)
                    items.add((T) Objects.requireNonNull(segment.items[i]));
            }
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
    private int append(Item item) {
        if (last.end == SEGMENT_LENGTH) {
            try {
                if (firstLinked != null) return link(item); // each further attempt would cost a full collection
                last = last.next = new Segment();
            } catch (OutOfMemoryError e) {
                return link(item);
            }
        }
        last.items[last.end++] = item;
        return 1;
    }

    /** Links the item without allocating. One that is already linked keeps its place, and 0 is returned. */
    private int link(Item item) {
        if (item.next != null) return 0;
        item.next = item;
        if (lastLinked != null) lastLinked.next = item;
        else firstLinked = item;
        lastLinked = item;
        return 1;
    }

    private T removeFirst() {
        departures++;
        if (first.start == SEGMENT_LENGTH && first.next != null) {
            Segment drained = first;
            first = first.next;
            drained.next = null; // a dead segment in the old generation would keep every later one alive
        }
        if (first.start == first.end) return removeLinked();
        Item item = first.items[first.start];
        first.items[first.start++] = null;
        return (T) Objects.requireNonNull(item);
    }

    private T removeLinked() {
        Item item = Objects.requireNonNull(firstLinked);
        if (item == lastLinked) lastLinked = null;
        firstLinked = lastLinked == null ? null : item.next;
        item.next = null;
        return (T) item;
    }

    private static final class Segment {
        final @Nullable Item[] items = new Item[SEGMENT_LENGTH];
        int start;
        int end;

        @Nullable
        Segment next;
    }
}
