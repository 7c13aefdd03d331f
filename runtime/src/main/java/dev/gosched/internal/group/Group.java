package dev.gosched.internal.group;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Goroutines that share a weight, a limit and an account of CPU time. The preemptor enforces the first two. */
public final class Group {
    public static final int DEFAULT_WEIGHT = 100;
    public static final int MAX_WEIGHT = 10_000;
    public static final double NO_LIMIT = Double.POSITIVE_INFINITY;

    private final String name;
    private final AtomicLong cpuTime = new AtomicLong();
    private final AtomicLong waitTime = new AtomicLong();
    private final AtomicLong napTime = new AtomicLong();
    private volatile int weight = DEFAULT_WEIGHT;
    private volatile double limit = NO_LIMIT;

    /** Where the preemptor keeps what it knows of the group. */
    public volatile @Nullable Object share;

    /** Set by the preemptor while the group is ahead of its share or has reached its limit. */
    public volatile boolean isHeld;

    public Group(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public int weight() {
        return weight;
    }

    public void setWeight(int weight) {
        if (weight < 1 || weight > MAX_WEIGHT) {
            throw new IllegalArgumentException(
                    "the weight of a CPU group must be from 1 to " + MAX_WEIGHT + ", not " + weight);
        }
        this.weight = weight;
    }

    /** In cores. */
    public double limit() {
        return limit;
    }

    public boolean hasLimit() {
        return limit != NO_LIMIT;
    }

    public void setLimit(double cores) {
        if (!(cores > 0))
            throw new IllegalArgumentException("the limit of a CPU group must be more than 0 cores, not " + cores);
        limit = cores;
    }

    /** In nanoseconds. */
    public long cpuTime() {
        return cpuTime.get();
    }

    /** It needs no memory, since an M calls it between claiming a goroutine and running it. */
    public void addCpuTime(long nanos) {
        cpuTime.addAndGet(nanos);
    }

    /** The part of its CPU time for which Ps waited for its goroutines to wake. That does not count against its weight. */
    public long napTime() {
        return napTime.get();
    }

    public void addNapTime(long nanos) {
        napTime.addAndGet(nanos);
    }

    /** The nanoseconds for which its goroutines have been preempted or held back, summed over the goroutines. */
    public long waitTime() {
        return waitTime.get();
    }

    public void addWaitTime(long nanos) {
        waitTime.addAndGet(nanos);
    }
}
