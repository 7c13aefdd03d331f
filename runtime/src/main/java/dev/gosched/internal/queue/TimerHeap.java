package dev.gosched.internal.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A P's timers: a 4-ary min-heap that any thread may use. It orders slot numbers, not references, so sifting touches no
 * timer and costs the collector nothing, and a stopped timer can leave at once.
 */
public final class TimerHeap<T extends TimerHeap.Entry> extends Padded {
    /** The deadline that never comes. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final VarHandle EARLIEST = Handles.field(MethodHandles.lookup(), "earliest", long.class);
    private static final int ARITY = 4;
    private static final int MIN_CAPACITY = 16;

    private final SpinLock lock = new SpinLock();
    private volatile long earliest = NEVER;
    private int size;

    // Set before a timer shows in earliest, and cleared only while the heap is empty. The lock guards it.
    private final Bitmap.Bit listing;

    // While its P is retired, this takes the timers that are added here. It is set under the lock.
    private volatile @Nullable TimerHeap<T> heir;

    // By heap position. Beyond size, slotAt holds the free slots.
    private long[] deadlineAt = new long[0];
    private int[] slotAt = new int[0];

    // By slot.
    private int[] positionOf = new int[0];
    private @Nullable Entry[] entryOf = new Entry[0];

    /** A timer, which is in at most one heap. Its owner adds and removes it from one thread at a time. */
    public abstract static class Entry {
        private static final VarHandle HEAP = Handles.field(MethodHandles.lookup(), "heap", TimerHeap.class);

        private volatile @Nullable TimerHeap<?> heap;
        private int slot;

        /**
         * Runs on an M between goroutines, so it must be brief and run no user code. It may still be called after the
         * timer was disarmed or armed again, and must then do no harm. If it runs out of memory, it is called again.
         *
         * @param now a time that has passed
         */
        public abstract void fire(long now);

        protected final boolean isInHeap() {
            return heap != null;
        }

        /** Takes it out of its heap. False if it was in none. */
        protected final boolean leaveHeap() {
            for (TimerHeap<?> holder; (holder = heap) != null; ) {
                if (holder.remove(this)) return true;
            }
            return false;
        }
    }

    /** The bit tells others that this heap is worth a look. */
    public TimerHeap(Bitmap.Bit listing) {
        this.listing = listing;
    }

    /** The earliest deadline, or NEVER. It may be stale unless the caller has just run a full fence. */
    public long earliest() {
        return earliest;
    }

    public int size() {
        return size;
    }

    /** Adds a timer that is in no heap. True, after a full fence, if it is now the earliest. */
    public boolean add(T timer, long deadline) {
        TimerHeap<T> heap = lockSelfOrHeir();
        try {
            return heap.insert(timer, deadline);
        } finally {
            heap.lock.release();
        }
    }

    /**
     * Like {@link #add}, for a timer that may already be in a heap. If memory runs out, the timer stays where it was. A
     * deadline of NEVER only removes it.
     */
    public boolean move(T timer, long deadline) {
        Entry entry = timer;
        TimerHeap<?> from = entry.heap;
        if (from != null && from != this) makeRoom();
        entry.leaveHeap();
        return deadline != NEVER && add(timer, deadline);
    }

    private void makeRoom() {
        TimerHeap<T> heap = lockSelfOrHeir();
        try {
            if (heap.size == heap.slotAt.length) heap.resize(2 * heap.size);
        } finally {
            heap.lock.release();
        }
    }

    private TimerHeap<T> lockSelfOrHeir() {
        lock.acquire();
        TimerHeap<T> other = heir;
        if (other == null) return this;
        lock.release();
        other.lock.acquire();
        return other;
    }

    /** Clears its bit if it is empty. Removing a timer does not, so that a P with one timer at a time writes no shared word. */
    public void unlistIfEmpty() {
        if (earliest != NEVER) return;
        lock.acquire();
        if (size == 0) listing.clear();
        lock.release();
    }

    /** Removes the earliest timer if it is due. */
    @SuppressWarnings("unchecked")
    public @Nullable T pollDue(long now) {
        if (earliest > now) return null;
        lock.acquire();
        Entry due = size > 0 && deadlineAt[0] <= now ? removeAt(0) : null;
        if (due != null) Entry.HEAP.setRelease(due, null);
        lock.release();
        return (T) due;
    }

    /** Gives every timer, and all that come until {@link #reopen}, to another heap, which must never give its own away. */
    public void moveAllTo(TimerHeap<T> heir) {
        lock.acquire();
        heir.lock.acquire();
        try {
            if (heir.size + size > heir.slotAt.length) heir.resize(heir.size + size);
            while (size > 0) {
                long deadline = deadlineAt[size - 1];
                heir.insert(removeAt(size - 1), deadline);
            }
            this.heir = heir;
        } finally {
            heir.lock.release();
            lock.release();
        }
    }

    /** Keeps its own timers again. */
    public void reopen() {
        heir = null;
    }

    /** Shrinks the arrays if they have become mostly empty. */
    public void trim() {
        lock.acquire();
        try {
            if (slotAt.length > MIN_CAPACITY && size < slotAt.length / 8) resize(2 * size);
        } finally {
            lock.release();
        }
    }

    private boolean remove(Entry entry) {
        lock.acquire();
        boolean here = entry.heap == this;
        if (here) Entry.HEAP.setRelease(removeAt(positionOf[entry.slot]), null);
        lock.release();
        return here;
    }

    private boolean insert(Entry entry, long deadline) {
        if (size == slotAt.length) resize(2 * size);
        listing.set();
        int slot = slotAt[size];
        entryOf[slot] = entry;
        entry.slot = slot;
        Entry.HEAP.setRelease(entry, this);
        siftUp(size++, slot, deadline);
        if (deadline >= earliest) return false;
        earliest = deadline;
        return true;
    }

    private Entry removeAt(int position) {
        int slot = slotAt[position];
        Entry entry = Objects.requireNonNull(entryOf[slot]);
        entryOf[slot] = null;
        int lastSlot = slotAt[--size];
        long lastDeadline = deadlineAt[size];
        slotAt[size] = slot;
        if (position < size) siftUp(sinkHole(position, lastDeadline), lastSlot, lastDeadline);
        EARLIEST.setRelease(this, size == 0 ? NEVER : deadlineAt[0]);
        return entry;
    }

    /** Moves a vacancy down past every child that is earlier than the deadline, and returns where it stopped. */
    private int sinkHole(int hole, long deadline) {
        for (int firstChild; (firstChild = hole * ARITY + 1) < size; ) {
            int least = firstChild;
            for (int child = firstChild + 1, end = Math.min(firstChild + ARITY, size); child < end; child++) {
                if (deadlineAt[child] < deadlineAt[least]) least = child;
            }
            if (deadlineAt[least] >= deadline) break;
            place(hole, slotAt[least], deadlineAt[least]);
            hole = least;
        }
        return hole;
    }

    private void siftUp(int hole, int slot, long deadline) {
        while (hole > 0) {
            int parent = (hole - 1) / ARITY;
            if (deadlineAt[parent] <= deadline) break;
            place(hole, slotAt[parent], deadlineAt[parent]);
            hole = parent;
        }
        place(hole, slot, deadline);
    }

    private void place(int position, int slot, long deadline) {
        deadlineAt[position] = deadline;
        slotAt[position] = slot;
        positionOf[slot] = position;
    }

    /** Renumbers the slots by position. Allocates before it changes anything. */
    private void resize(int wanted) {
        int capacity = Math.max(wanted, MIN_CAPACITY);
        long[] deadlines = Arrays.copyOf(deadlineAt, capacity);
        @Nullable Entry[] entries = new Entry[capacity];
        int[] slots = new int[capacity];
        for (int i = 0; i < capacity; i++) slots[i] = i;
        int[] positions = slots.clone();
        for (int i = 0; i < size; i++) {
            Entry entry = Objects.requireNonNull(entryOf[slotAt[i]]);
            entry.slot = i;
            entries[i] = entry;
        }
        deadlineAt = deadlines;
        slotAt = slots;
        positionOf = positions;
        entryOf = entries;
    }
}
