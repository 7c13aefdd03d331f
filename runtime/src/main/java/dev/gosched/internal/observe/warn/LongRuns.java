package dev.gosched.internal.observe.warn;

import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds goroutines that have used a threshold of CPU time without leaving their Ms or blocking them, and reports each such
 * run once. One whose group has a limit is under control already.
 */
public final class LongRuns implements Check {
    /** It holds the goroutine's id, since a reference would hide the goroutine from a search for leaks. */
    private record Run(Machine machine, long goroutine, long stoppedBefore) {}

    private static final long REPORTED = Long.MAX_VALUE;

    private final Scheduler scheduler;
    private final long threshold;

    // The CPU time of each run's M when the run was first seen.
    private Map<Run, Long> starts = Map.of();

    public LongRuns(Scheduler scheduler, long threshold) {
        this.scheduler = scheduler;
        this.threshold = threshold;
    }

    @Override
    public String look(long now) {
        Map<Run, Long> before = starts;
        starts = new HashMap<>();
        Goroutine worst = null;
        long longest = 0;
        int found = 0;
        for (Machine m : scheduler.machines()) {
            Fiber fiber = m.mounted();
            if (fiber == null || m.isBlocked() || fiber.goroutine().group().hasLimit()) continue;
            long cpu = m.cpuTime();
            if (cpu < 0) continue;
            Run run = new Run(m, fiber.goroutine().id(), fiber.stoppedAt());
            long start = before.getOrDefault(run, cpu);
            boolean isLong = cpu - start >= threshold;
            starts.put(run, isLong ? REPORTED : start);
            if (isLong) found++;
            if (isLong && cpu - start > longest) {
                longest = cpu - start;
                worst = fiber.goroutine();
            }
        }
        return worst == null ? "" : Suspects.describe(worst, "has computed without a pause for", longest, found - 1);
    }
}
