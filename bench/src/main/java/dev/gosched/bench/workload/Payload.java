package dev.gosched.bench.workload;

import java.lang.management.ManagementFactory;
import java.time.Duration;

/** The part of the small workloads that is the same on every peer. Mirrored in payload.go. */
public final class Payload {
    /** How many children a skynet node has. */
    public static final int BRANCHES = 10;

    /** Elements stay within the JVM's cache of boxed integers, so that sending one allocates none. */
    private static final int DISTINCT_ELEMENTS = 128;

    private static final int CRUNCH_STEPS = 100_000;
    private static final int MILLIS_PER_HOUR = 3_600_000;

    private static long emptyHeap;

    private Payload() {}

    public static int element(int index) {
        return index & (DISTINCT_ELEMENTS - 1);
    }

    /** The sum of the first {@code count} elements. */
    public static long sumOfElements(int count) {
        return sumBelow(DISTINCT_ELEMENTS) * (count / DISTINCT_ELEMENTS) + sumBelow(count % DISTINCT_ELEMENTS);
    }

    public static long sumBelow(long limit) {
        return limit * (limit - 1) / 2;
    }

    /** The leaves of the largest full skynet tree with at most {@code limit} of them. */
    public static int leaves(int limit) {
        return limit < BRANCHES ? 1 : BRANCHES * leaves(limit / BRANCHES);
    }

    public static int nodes(int leaves) {
        return leaves == 1 ? 1 : 1 + BRANCHES * nodes(leaves / BRANCHES);
    }

    public static int count(boolean[] marks) {
        int count = 0;
        for (boolean mark : marks) {
            count += mark ? 1 : 0;
        }
        return count;
    }

    /** A delay of one to two hours, for a timer that must stay pending. */
    public static Duration farOff(int index) {
        return Duration.ofMillis(MILLIS_PER_HOUR + scatter(index, MILLIS_PER_HOUR));
    }

    /** Maps consecutive indexes to places far apart below {@code limit}. */
    public static int scatter(int index, int limit) {
        return (int) (index * 2_654_435_761L % limit);
    }

    /** A fraction of a millisecond of arithmetic that no compiler can shorten. */
    public static long crunch(long seed) {
        long x = seed;
        for (int i = 0; i < CRUNCH_STEPS; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        return x;
    }

    /**
     * Notes the size of the heap before the process's first run. Later runs share that baseline, so
     * that whatever a runtime cached from earlier ones counts against it.
     */
    public static void noteEmptyHeap() {
        if (emptyHeap == 0) {
            emptyHeap = liveHeap();
        }
    }

    public static void reportRetained(Run run) {
        run.report(Metric.RETAINED, (double) (liveHeap() - emptyHeap) / run.n());
    }

    private static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
