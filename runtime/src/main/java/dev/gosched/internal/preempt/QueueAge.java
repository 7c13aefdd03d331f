package dev.gosched.internal.preempt;

/** Tells how long the oldest item of a queue has waited, from the counts of arrivals and departures at each pass. */
final class QueueAge {
    private static final int MARKS = 64;

    // The count of arrivals at some earlier passes, and their times, the oldest first.
    private final int[] arrivals = new int[MARKS];
    private final long[] times = new long[MARKS];
    private int size;

    /** The time since the first pass that saw the oldest item. The counts may wrap around. */
    long at(long now, int arrived, int departed) {
        int passed = 0;
        while (passed < size && departed - arrivals[passed] >= 0) passed++;
        // When the marks run out, every second one is dropped, and its items count as younger than they are.
        int step = passed == 0 && size == MARKS ? 2 : 1;
        int kept = 0;
        for (int i = passed; i < size; i += step, kept++) {
            arrivals[kept] = arrivals[i];
            times[kept] = times[i];
        }
        size = kept;
        if (arrived != departed && (size == 0 || arrivals[size - 1] != arrived)) {
            arrivals[size] = arrived;
            times[size++] = now;
        }
        return size == 0 ? 0 : now - times[0];
    }
}
