package dev.gosched.internal.observe.warn;

import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds goroutines that have been runnable for a threshold of time and have not run. Sysmon knows how long the oldest has
 * waited, but not which it is. So once a wait is long this notes some of those that wait, and a threshold later reports the
 * ones that have not moved. Those whose group has a limit wait by design.
 */
public final class Starvation implements Check {
    private static final int MAX_SUSPECTS = 1000;

    // Suspects are noted when the oldest wait has reached this part of the threshold.
    private static final int EARLY_PART = 10;

    private final Scheduler scheduler;
    private final long threshold;

    // The progress of each suspect by its id, since a reference would hide it from a search for leaks.
    private final Map<Long, Long> suspects = new HashMap<>();
    private long notedAt;
    private boolean hasNoted;

    public Starvation(Scheduler scheduler, long threshold) {
        this.scheduler = scheduler;
        this.threshold = threshold;
    }

    @Override
    public String look(long now) {
        if (hasNoted && now - notedAt < threshold) return "";
        hasNoted = Readings.oldestWait(scheduler.stats()) >= threshold / EARLY_PART;
        List<Goroutine> waiting = hasNoted ? waiting() : List.of();
        List<Goroutine> starved = new ArrayList<>();
        for (Goroutine g : waiting) {
            if (suspects.remove(g.id(), progressOf(g))) starved.add(g);
        }
        long waited = now - notedAt;
        note(waiting, now);
        return starved.isEmpty()
                ? ""
                : Suspects.describe(
                        starved.getFirst(), "is starving: it has waited for a P for", waited, starved.size() - 1);
    }

    private void note(List<Goroutine> waiting, long now) {
        suspects.clear();
        notedAt = now;
        int stride = waiting.size() / MAX_SUSPECTS + 1;
        for (int i = waiting.size() - 1; i >= 0; i -= stride)
            suspects.put(waiting.get(i).id(), progressOf(waiting.get(i)));
    }

    private List<Goroutine> waiting() {
        List<Goroutine> waiting = scheduler.queuedGoroutines();
        for (Machine m : scheduler.machines()) {
            Fiber fiber = m.mounted();
            if (fiber != null && m.isPreempted()) waiting.add(fiber.goroutine());
        }
        waiting.removeIf(g -> g.group().hasLimit());
        return waiting;
    }

    /** A number that changes whenever the goroutine runs. */
    private static long progressOf(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        if (fiber == null) return 0;
        return fiber.carrier() instanceof Machine m ? m.cpuTime() : fiber.stoppedAt();
    }
}
