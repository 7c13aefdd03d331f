package dev.gosched.internal.observe;

import dev.gosched.internal.observe.report.Latencies;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.SchedulerListener;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Samples the time from a goroutine's becoming runnable to its running. It listens only for as long as somebody keeps
 * asking. Its tables are written without locks, since a race can only lose a sample.
 */
final class Latency implements SchedulerListener {
    static final Latency SHARED = new Latency();

    private static final int SAMPLES_PER_SECOND = 250;
    private static final int KEPT = 16_384;
    private static final int IN_FLIGHT = 4096;

    // Sampling stops once nobody has asked for this many of the periods that they asked about.
    private static final int LEASE_PERIODS = 3;

    private record Queued(long goroutine, long at) {}

    private record Sample(long at, long nanos) {}

    private final @Nullable Queued[] inFlight = new Queued[IN_FLIGHT];
    private final @Nullable Sample[] samples = new Sample[KEPT];
    private final AtomicInteger taken = new AtomicInteger();

    // One in this many, plus one, is sampled. It is one less than a power of two.
    private volatile int mask = 63;

    // Guarded by this.
    private long leaseEnd;
    private boolean listening;
    private long lastDispatches = -1;

    private Latency() {}

    /** The samples of the last period, which are none at the first call: that is what starts the sampling. */
    Latencies recent(long period) {
        long now = Clock.SYSTEM.now();
        renew(now + LEASE_PERIODS * period);
        long[] found = new long[KEPT];
        int count = 0;
        for (Sample sample : samples) {
            if (sample != null && sample.at >= now - period) found[count++] = sample.nanos;
        }
        return new Latencies(Arrays.copyOf(found, count));
    }

    private synchronized void renew(long until) {
        leaseEnd = Math.max(leaseEnd, until);
        if (listening) return;
        Arrays.fill(inFlight, null);
        listening = true;
        Observers.add(this);
        Chores.followLatency();
    }

    /** Called every second: follows the rate of switches, and stops listening when the lease is over. */
    synchronized void adjust(long dispatches) {
        if (lastDispatches >= 0) {
            int stride = Math.clamp((dispatches - lastDispatches) / SAMPLES_PER_SECOND, 1, Integer.MAX_VALUE);
            mask = Integer.highestOneBit(stride) - 1;
        }
        lastDispatches = dispatches;
        if (!listening || Clock.SYSTEM.now() < leaseEnd) return;
        listening = false;
        Observers.remove(this);
    }

    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {
        if (cause != Cause.SPAWNED && cause != Cause.WOKEN && cause != Cause.YIELDED) return;
        int slot = slot(g);
        Queued earlier = inFlight[slot];
        if ((ThreadLocalRandom.current().nextInt() & mask) == 0) {
            try {
                inFlight[slot] = new Queued(g.id(), Clock.SYSTEM.now());
            } catch (OutOfMemoryError noRoom) {
                // A listener must not throw.
            }
        } else if (earlier != null && earlier.goroutine == g.id()) {
            inFlight[slot] = null; // it was queued twice, and ran once
        }
    }

    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        int slot = slot(g);
        Queued queued = inFlight[slot];
        if (queued == null || queued.goroutine != g.id()) return;
        inFlight[slot] = null;
        long now = Clock.SYSTEM.now();
        try {
            samples[taken.getAndIncrement() & (KEPT - 1)] = new Sample(now, now - queued.at);
        } catch (OutOfMemoryError noRoom) {
            // A listener must not throw.
        }
    }

    private static int slot(Goroutine g) {
        return (int) g.id() & (IN_FLIGHT - 1);
    }
}
