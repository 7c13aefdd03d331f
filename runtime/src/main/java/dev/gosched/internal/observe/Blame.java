package dev.gosched.internal.observe;

import dev.gosched.diag.Stall;
import dev.gosched.internal.jvm.OnDemandThread;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which code was preempted or blocked its M. Either is called a <em>stall</em>. The scheduler only reports
 * it. A thread of our own then takes the stack, while the G is still blocked or still computing, and watches for the
 * stall to end.
 */
final class Blame implements SchedulerListener, OnDemandThread.Service {
    static final Blame SHARED = new Blame();

    private static final int MAX_REPORTED = 256;

    // The thread rests for this many times as long as it worked, so a storm of stalls costs about 0.5% of one core.
    private static final int REST_FACTOR = 200;
    private static final long MIN_REST = 1_000_000;
    private static final long MAX_REST = 200_000_000;

    // A stall's end is noticed to within this part of its length.
    private static final int PRECISION_PART = 10;
    private static final long MAX_WATCH_PERIOD = 1_000_000_000;

    private final Queue<WatchedStall> reported = new ConcurrentLinkedQueue<>();
    private final AtomicInteger reportedCount = new AtomicInteger();
    private final AtomicLong droppedBlocks = new AtomicLong();
    private final AtomicLong droppedPreemptions = new AtomicLong();
    private final OnDemandThread thread = new OnDemandThread("gosched-blame", this);
    private volatile @Nullable Scheduler scheduler;
    private volatile boolean wantsWaking;

    // For the thread.
    private final List<WatchedStall> watched = new ArrayList<>();
    private final Map<Goroutine, WatchedStall> lastPreempted = new HashMap<>();

    private Blame() {}

    /** The stalls since the start, the costliest first. One that is still in progress counts with its length so far. */
    static List<Stall> culprits() {
        return Books.LEDGER.culprits();
    }

    void start(Scheduler observed) {
        scheduler = observed;
        thread.start();
    }

    @Override
    public boolean isIdle() {
        return Objects.requireNonNull(scheduler).isIdle();
    }

    @Override
    public void handedOff(Machine m, Processor p, @Nullable Goroutine g) {
        if (g != null) report(m, g, false, 0);
    }

    @Override
    public void preempted(Machine m, Goroutine g, long nanos) {
        report(m, g, true, nanos);
    }

    private void report(Machine m, Goroutine g, boolean preempted, long nanos) {
        try {
            if (reportedCount.get() >= MAX_REPORTED) {
                (preempted ? droppedPreemptions : droppedBlocks).incrementAndGet();
                return;
            }
            reported.add(new WatchedStall(m, g, preempted, nanos));
            reportedCount.incrementAndGet();
            if (wantsWaking) thread.unpark();
        } catch (OutOfMemoryError noRoom) {
            // The caller must still pass a P on, so the report is dropped.
        }
    }

    @Override
    public void run() {
        long period = Long.MAX_VALUE;
        long longest = OnDemandThread.longestSleep(
                Objects.requireNonNull(scheduler).settings().idleTimeout());
        while (!thread.tryEnd()) {
            try {
                wantsWaking = true; // set before reading the queue; report does the reverse
                if (reported.isEmpty()) LockSupport.parkNanos(Math.min(period, longest));
                wantsWaking = false;
                long start = Clock.SYSTEM.now();
                if (ServiceThreads.mayLoadClasses()) period = work();
                Chores.pause(Math.clamp(REST_FACTOR * (Clock.SYSTEM.now() - start), MIN_REST, MAX_REST));
            } catch (Throwable failure) {
                watched.clear();
                lastPreempted.clear();
                ServiceThreads.survive(failure);
            }
        }
    }

    /** Returns how soon it should be called again. */
    private long work() {
        for (int count = reportedCount.get(); count > 0; count--) {
            WatchedStall stall = reported.remove();
            reportedCount.decrementAndGet();
            WatchedStall earlier = stall.preempted ? lastPreempted.get(stall.goroutine) : null;
            if (earlier != null && earlier.absorbs(stall)) continue;
            watched.add(stall);
            if (stall.preempted) lastPreempted.put(stall.goroutine, stall);
        }
        countDropped(false, droppedBlocks.getAndSet(0));
        countDropped(true, droppedPreemptions.getAndSet(0));
        watched.removeIf(this::isFinished);
        if (watched.isEmpty()) return Long.MAX_VALUE;
        return Math.min((Clock.SYSTEM.now() - watched.getLast().since) / PRECISION_PART, MAX_WATCH_PERIOD);
    }

    private boolean isFinished(WatchedStall stall) {
        if (stall.follow(Books.LEDGER)) return false;
        lastPreempted.remove(stall.goroutine, stall);
        return true;
    }

    private static void countDropped(boolean preempted, long count) {
        if (count > 0) Books.LEDGER.charge(Books.LEDGER.entryFor(preempted, List.of()), count, 0, 0);
    }

    // Loaded at the first stall, not at start-up.
    private static final class Books {
        static final Ledger LEDGER = new Ledger();
    }
}
