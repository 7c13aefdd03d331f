package dev.gosched.internal.observe;

import dev.gosched.diag.LatencyBucket;
import dev.gosched.diag.LatencyFeed;
import dev.gosched.internal.observe.metrics.Histogram;
import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.observe.report.Latencies;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerListener;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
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
    private static final long FEED_LEASE = 180_000_000_000L;

    private record Queued(long goroutine, long at) {}

    private record Sample(long at, long nanos) {}

    private final @Nullable Queued[] inFlight = new Queued[IN_FLIGHT];
    private final @Nullable Sample[] samples = new Sample[KEPT];
    private final AtomicInteger taken = new AtomicInteger();
    private final Histogram histogram = new Histogram();

    // One wait in mask + 1 is sampled. That number is a power of two.
    private volatile int mask = 63;

    // Guarded by this.
    private long leaseEnd;
    private boolean listening;
    private long lastDispatches = -1;

    private Latency() {}

    /** The waits that ended in the last period, and those that go on. The first call starts the sampling. */
    Latencies recent(Scheduler scheduler, long period) {
        long now = Clock.SYSTEM.now();
        renew(now + LEASE_PERIODS * period);
        long[] found = new long[KEPT + IN_FLIGHT + 1];
        int count = 0;
        // Always count the oldest wait, since a starving goroutine is rarely queued and so rarely sampled. An entry
        // that is older than that is stale: its goroutine continued with no event, as a preempted one can.
        long oldest = Readings.oldestWait(scheduler.stats());
        if (oldest > 0) found[count++] = oldest;
        for (Queued queued : inFlight) {
            if (queued != null && queued.at <= now && now - queued.at < oldest) found[count++] = now - queued.at;
        }
        for (Sample sample : samples) {
            if (sample != null && sample.at >= now - period) found[count++] = sample.nanos;
        }
        return new Latencies(Arrays.copyOf(found, count));
    }

    /** The period is how often the caller will ask. */
    List<LatencyBucket> histogram(long period) {
        renew(Clock.SYSTEM.after(LEASE_PERIODS * period));
        return histogram.buckets();
    }

    LatencyFeed feed() {
        renew(Clock.SYSTEM.after(FEED_LEASE));
        return new LatencyFeed() {
            private int read = taken.get();

            @Override
            public void drainTo(LongConsumer consumer) {
                renew(Clock.SYSTEM.after(FEED_LEASE));
                int end = taken.get();
                if (end - read > KEPT) read = end - KEPT;
                while (read != end) {
                    Sample sample = samples[read++ & (KEPT - 1)];
                    if (sample != null) consumer.accept(sample.nanos);
                }
            }
        };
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
        if (cause == Cause.SPAWNED || cause == Cause.WOKEN || cause == Cause.YIELDED) beginWait(g);
    }

    @Override
    public void preempted(Machine m, Goroutine g, long nanos) {
        beginWait(g);
    }

    /** A goroutine whose group has a limit waits by design, so it is left out. */
    private void beginWait(Goroutine g) {
        int slot = slot(g);
        Queued earlier = inFlight[slot];
        if ((ThreadLocalRandom.current().nextInt() & mask) == 0 && !g.group().hasLimit()) {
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
            histogram.add(now - queued.at);
            samples[taken.getAndIncrement() & (KEPT - 1)] = new Sample(now, now - queued.at);
        } catch (OutOfMemoryError noRoom) {
            // A listener must not throw.
        }
    }

    private static int slot(Goroutine g) {
        return (int) g.id() & (IN_FLIGHT - 1);
    }
}
