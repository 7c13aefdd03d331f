package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.observe.warn.Check;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Scheduler;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reports each lock cycle once, when its goroutines have waited for a threshold of time. A search lists every goroutine, so
 * none is made while the scheduler is idle. It reads no stack unless a goroutine has waited for a lock for that long.
 */
final class LockCycleWatch implements Check {
    // The pause between searches is at least this many times their CPU time.
    private static final int REST_FACTOR = 1000;

    private final Scheduler scheduler;
    private final long threshold;
    private final Set<List<String>> reported = new HashSet<>();
    private long dispatches;
    private long lastActive;
    private long lastSearch;
    private long nextSearch;

    LockCycleWatch(Scheduler scheduler, long threshold) {
        this.scheduler = scheduler;
        this.threshold = threshold;
        this.nextSearch = scheduler.after(threshold);
    }

    @Override
    public String look(long now) {
        long before = dispatches;
        dispatches = scheduler.stats().dispatches();
        if (dispatches != before) lastActive = now;
        if (now < nextSearch || lastSearch >= lastActive + threshold) return "";
        boolean isFirst = lastSearch == 0; // and so mostly loads classes
        lastSearch = now;
        nextSearch = now + threshold;
        long cpu = Management.cpuTime(Thread.currentThread());
        String warning = Reachability.withListedFibers(scheduler, fibers -> search(fibers, now));
        long cost = isFirst || cpu < 0 ? 0 : Management.cpuTime(Thread.currentThread()) - cpu;
        nextSearch = Math.max(nextSearch, now + REST_FACTOR * cost);
        return warning;
    }

    private String search(List<Fiber> fibers, long now) {
        fibers.removeIf(fiber -> now - fiber.stoppedAt() < threshold || !LockCycles.waitsForHeldLock(fiber.thread()));
        return fibers.isEmpty() ? "" : LockCycles.firstNew(fibers, reported);
    }
}
