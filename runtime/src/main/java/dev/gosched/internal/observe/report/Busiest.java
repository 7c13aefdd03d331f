package dev.gosched.internal.observe.report;

import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the goroutines that use the most CPU by looking at the Ms now and then, so its cost is the same however many wait. */
public final class Busiest {
    /** A goroutine, with the CPU time that it has used since it was first seen, and in all. */
    public record Row(long id, String name, String group, long recentNanos, long cpuNanos) {}

    private final Map<Long, Row> seen = new HashMap<>();

    public void look(Scheduler scheduler) {
        for (Machine m : scheduler.machines()) {
            Fiber fiber = m.mounted();
            if (fiber == null) continue;
            long id = fiber.goroutine().id();
            long cpu = fiber.cpuTimeOn(m);
            Row before = seen.get(id);
            long recent = before == null ? 0 : before.recentNanos + cpu - before.cpuNanos;
            seen.put(
                    id,
                    new Row(
                            id,
                            fiber.thread().getName(),
                            fiber.goroutine().group().name(),
                            recent,
                            cpu));
        }
    }

    List<Row> first(int count) {
        return seen.values().stream()
                .filter(row -> row.recentNanos > 0)
                .sorted(Comparator.comparingLong(Row::recentNanos).reversed())
                .limit(count)
                .toList();
    }
}
