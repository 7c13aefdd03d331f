package dev.gosched.internal.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A P's queue: a lock-free ring, and one slot, {@code next} (Go's {@code runnext}), that is served first. Only the
 * owner adds. The owner and thieves take by moving {@code head} with a CAS, which also validates whatever they read
 * from the slots before it.
 */
public final class LocalRunQueue<T extends GlobalRunQueue.Item> extends Padded {
    public static final int CAPACITY = 256;

    private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", int.class);
    private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", int.class);
    private static final VarHandle NEXT = Handles.field(MethodHandles.lookup(), "next", GlobalRunQueue.Item.class);

    private final @Nullable Object[] slots;
    private final GlobalRunQueue<T> overflow;
    private volatile int head;
    private volatile int tail;
    private volatile @Nullable T next;

    // Only the owner uses this. Slots before this position no longer refer to stolen items.
    private int swept;

    /** The capacity is a power of two. */
    public LocalRunQueue(int capacity, GlobalRunQueue<T> overflow) {
        this.slots = new Object[capacity];
        this.overflow = overflow;
    }

    // For the owner

    /** Adds to the ring's tail. A full ring first spills its older half to the global queue. */
    public void push(T item) {
        makeRoom();
        append(item);
    }

    /**
     * Makes the item the next to run, with a full fence.
     *
     * @return what it displaced to the ring's tail
     */
    @SuppressWarnings("unchecked")
    public @Nullable T pushNext(T item) {
        if (next != null) makeRoom(); // only the owner fills it
        T displaced = (T) NEXT.getAndSet(this, item);
        if (displaced != null) append(displaced);
        return displaced;
    }

    /** Takes from {@code next} alone. A thief may call this too. */
    @SuppressWarnings("unchecked")
    public @Nullable T pollNext() {
        return next == null ? null : (T) NEXT.getAndSet(this, null);
    }

    /** Takes from the ring alone. */
    public @Nullable T poll() {
        while (true) {
            int first = head;
            if (first == tail) {
                if (swept != first) sweep(first);
                return null;
            }
            T item = slot(first);
            if (take(first)) return item;
        }
    }

    /**
     * Moves the older half of the victim's ring, rounded up, into this one, which must be empty.
     *
     * @return the last one moved, which is left out of the ring for the thief to run
     */
    public @Nullable T stealHalfFrom(LocalRunQueue<T> victim) {
        int end = tail;
        while (true) {
            int first = victim.head;
            int size = victim.tail - first;
            if (size == 0) return null;
            if (size > victim.slots.length) continue; // head and tail are from different moments
            int count = size - size / 2;
            for (int i = 0; i < count - 1; i++) slots[index(end + i)] = victim.slot(first + i);
            T last = victim.slot(first + count - 1);
            if (HEAD.compareAndSet(victim, first, first + count)) {
                TAIL.setRelease(this, end + count - 1);
                return last;
            }
            for (int i = 0; i < count - 1; i++) slots[index(end + i)] = null;
        }
    }

    /** Passes the ring's newest items to the action, oldest first. A thief may have taken some by then. */
    public void forEachNewest(int count, Consumer<? super T> action) {
        for (int position = tail - count; position != tail; position++) {
            T item = slot(position);
            if (item != null) action.accept(item);
        }
    }

    /** How many can be added before the ring overflows. */
    public int room() {
        return slots.length - (tail - head);
    }

    // For anyone

    /** Takes the ring's oldest item, or else {@code next}. */
    public @Nullable T steal() {
        for (int first; (first = head) != tail; ) {
            T item = slot(first);
            if (HEAD.compareAndSet(this, first, first + 1)) return item;
        }
        return pollNext();
    }

    /** How many items have ever left the ring. It wraps around. */
    public int departures() {
        return head;
    }

    /** The ring's length, without {@code next}. */
    public int size() {
        int first = head;
        return Math.min(tail - first, slots.length);
    }

    /** Marks the ring's present end. */
    public int mark() {
        return tail;
    }

    /** Whether all that was in the ring at the mark has left it. */
    public boolean hasPassed(int mark) {
        return head - mark >= 0;
    }

    /** May miss an item that moves meanwhile, or show one that has just left. */
    public void copyTo(List<T> items) {
        T item = next;
        if (item != null) items.add(item);
        for (int position = head, left = size(); left > 0; left--) {
            if ((item = slot(position++)) != null) items.add(item);
        }
    }

    public boolean hasNext() {
        return next != null;
    }

    /**
     * Whether the queue was empty at some moment during the call. While {@link #pushNext} moves an item to the ring,
     * the new item in {@code next} keeps the answer false. The tail is read twice in case that item has been taken too.
     */
    public boolean isEmpty() {
        while (true) {
            int first = head;
            int end = tail;
            boolean hasNext = hasNext();
            if (end == tail) return first == end && !hasNext;
        }
    }

    /** Adds to a ring that has room. */
    void append(T item) {
        int end = tail;
        slots[index(end)] = item;
        TAIL.setRelease(this, end + 1); // publishes the slot to a thief that reads tail
    }

    private boolean take(int first) {
        if (!HEAD.compareAndSet(this, first, first + 1)) return false;
        slots[index(first)] = null;
        return true;
    }

    private void makeRoom() {
        if (room() == 0) spillOlderHalf();
    }

    private void spillOlderHalf() {
        int count = slots.length / 2;
        int first = head;
        if (tail - first == slots.length && HEAD.compareAndSet(this, first, first + count)) {
            overflow.addAll(this, first, count);
        }
    }

    /** An item that the owner has taken by moving {@code head}. No other thread writes to the slots, so it is still there. */
    T taken(int position) {
        return Objects.requireNonNull(slot(position));
    }

    /** Clears the slots of stolen items once the ring is empty. A thief cannot, since the owner may be reusing them. */
    private void sweep(int end) {
        if (end - swept >= slots.length || end - swept < 0) Arrays.fill(slots, null);
        else for (int position = swept; position != end; position++) slots[index(position)] = null;
        swept = end;
    }

    @SuppressWarnings("unchecked")
    private @Nullable T slot(int position) {
        return (T) slots[index(position)];
    }

    private int index(int position) {
        return position & (slots.length - 1);
    }
}
