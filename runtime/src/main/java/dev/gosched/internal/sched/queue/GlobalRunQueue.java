package dev.gosched.internal.sched.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The unbounded FIFO that all Ps share. It is a list of short arrays, so that an overflow joins it in one step and memory
 * comes back as it drains. The links are not in the items, since one can be queued twice.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the size is written under the lock
public final class GlobalRunQueue<T> extends Padded {
    private static final VarHandle SIZE = Handles.field(MethodHandles.lookup(), "size", int.class);
    private static final int SEGMENT_LENGTH = 64;

    private final SpinLock lock = new SpinLock();
    private Segment first = new Segment(SEGMENT_LENGTH);
    private Segment last = first;
    private @Nullable Stranded<T> firstStranded;
    private @Nullable Stranded<T> lastStranded;
    private volatile int size;

    /** Told of each item that a ring is about to spill here. */
    public @Nullable Consumer<? super T> onOverflow;

    /** An item's holder that is its own link, and so can be queued when there is no memory. */
    public interface Stranded<T> {
        T strandedItem();

        /** Null unless it is queued. The last one leads to itself. */
        @Nullable
        Stranded<T> nextStranded();

        void setNextStranded(@Nullable Stranded<T> next);
    }

    /** Adds ahead of all ordinary items, with a full fence and no memory, unless it is here already. */
    public void addStranded(Stranded<T> holder) {
        lock.acquire();
        boolean isNew = holder.nextStranded() == null;
        if (isNew) {
            holder.setNextStranded(holder);
            if (lastStranded != null) lastStranded.setNextStranded(holder);
            else firstStranded = holder;
            lastStranded = holder;
        }
        size = size + (isNew ? 1 : 0);
        lock.release();
    }

    /** Adds with a full fence. It happens whole or, for want of memory, not at all. */
    public void add(T item) {
        lock.acquire();
        try {
            if (last.end == last.items.length) link(new Segment(SEGMENT_LENGTH));
            last.add(item);
            size = size + 1;
        } finally {
            lock.release();
        }
    }

    @SuppressWarnings("unchecked")
    void addAll(Segment batch) {
        Consumer<? super T> observer = onOverflow;
        for (int i = 0; observer != null && i < batch.end; i++)
            observer.accept((T) Objects.requireNonNull(batch.items[i]));
        lock.acquire();
        link(batch);
        size = size + batch.end;
        lock.release();
    }

    public @Nullable T poll() {
        return poll(false);
    }

    public @Nullable T poll(boolean strandedOnly) {
        if (isEmpty()) return null;
        lock.acquire();
        T item = null;
        if (strandedOnly ? firstStranded != null : size > 0) {
            item = removeFirst();
            SIZE.setRelease(this, size - 1);
        }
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

    @SuppressWarnings("unchecked")
    public void copyTo(List<T> items) {
        lock.acquire();
        try {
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

    public boolean isEmpty() {
        return size == 0;
    }

    private void link(Segment segment) {
        last.next = segment;
        last = segment;
    }

    @SuppressWarnings("unchecked")
    private T removeFirst() {
        if (firstStranded != null) return removeStranded(firstStranded);
        while (first.start == first.end) {
            Segment drained = first;
            first = Objects.requireNonNull(drained.next);
            drained.next = null; // a dead segment in the old generation would keep every later one alive
        }
        T item = (T) Objects.requireNonNull(first.items[first.start]);
        first.items[first.start++] = null;
        return item;
    }

    private T removeStranded(Stranded<T> holder) {
        if (holder == lastStranded) lastStranded = null;
        firstStranded = lastStranded == null ? null : holder.nextStranded();
        holder.setNextStranded(null);
        return holder.strandedItem();
    }

    static final class Segment {
        final @Nullable Object[] items;
        int start;
        int end;

        @Nullable
        Segment next;

        Segment(int length) {
            items = new Object[length];
        }

        void add(@Nullable Object item) {
            items[end++] = item;
        }
    }
}
