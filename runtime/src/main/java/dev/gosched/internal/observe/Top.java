package dev.gosched.internal.observe;

import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Text;
import java.time.Duration;
import java.util.List;

/** The screens of {@code gosched top}, and blame as text. Rates are since the screen before. */
final class Top {
    private record Totals(long dispatches, long steals) {}

    private record Reading(long at, SchedulerStats stats, List<Totals> perProcessor) {}

    private final Scheduler scheduler;
    private Reading last;

    Top(Scheduler scheduler, long period) {
        this.scheduler = scheduler;
        this.last = read(scheduler);
        Latency.SHARED.recent(period);
    }

    private static Reading read(Scheduler scheduler) {
        List<Totals> totals = scheduler.processors().stream()
                .map(p -> new Totals(p.dispatches(), p.steals()))
                .toList();
        return new Reading(Clock.SYSTEM.now(), scheduler.stats(), totals);
    }

    String nextScreen() {
        Reading before = last;
        last = read(scheduler);
        StringBuilder out = new StringBuilder();
        summary(before, out);
        processors(before, out);
        BlameText.table(out);
        return out.toString();
    }

    private void summary(Reading before, StringBuilder out) {
        SchedulerStats now = last.stats;
        out.append(Text.format(
                "goroutines  %,d alive, %,d in the global queue, %,d preempted\n",
                now.goroutines(), now.globalQueue(), now.hogs()));
        out.append(Text.format(
                "Ps and Ms   %d Ps (%d idle), %d Ms (%d idle, %d spinning); hogs %s\n",
                now.procs(),
                now.idleProcs(),
                now.threads(),
                now.idleThreads(),
                now.spinningThreads(),
                now.freezes() ? "are frozen" : "only lose their P"));
        out.append(Text.format(
                "per second  %,d spawns, %,d switches, %,d steals, %,d hand-offs, %,d preemptions\n",
                rate(before, now.spawned() - before.stats.spawned()),
                rate(before, now.dispatches() - before.stats.dispatches()),
                rate(before, now.steals() - before.stats.steals()),
                rate(before, now.handOffs() - before.stats.handOffs()),
                rate(before, now.preemptions() - before.stats.preemptions())));
        Latency.Samples latency = Latency.SHARED.recent(last.at - before.at);
        out.append(
                latency.count() == 0
                        ? "latency     no samples\n"
                        : Text.format(
                                "latency     p50 %s, p99 %s, max %s, of %s\n",
                                quantile(latency, 0.5),
                                quantile(latency, 0.99),
                                quantile(latency, 1),
                                Text.count(latency.count(), "sample")));
    }

    private void processors(Reading before, StringBuilder out) {
        String row = "%4s %6s %12s %6s %8s %12s %10s\n";
        out.append('\n').append(Text.format(row, "P", "M", "GOROUTINE", "QUEUE", "TIMERS", "SWITCHES/s", "STEALS/s"));
        for (Processor p : scheduler.processors()) {
            if (p.id() >= last.perProcessor.size()) break; // added just now
            Totals now = last.perProcessor.get(p.id());
            Totals then = p.id() < before.perProcessor.size() ? before.perProcessor.get(p.id()) : now;
            Machine m = p.owner();
            Fiber fiber = m == null ? null : m.mounted();
            out.append(Text.format(
                    row,
                    p.id(),
                    m == null ? "idle" : m.number(),
                    fiber == null ? "-" : fiber.goroutine().id(),
                    p.waiting(),
                    p.pendingTimers(),
                    Text.format("%,d", rate(before, now.dispatches - then.dispatches)),
                    Text.format("%,d", rate(before, now.steals - then.steals))));
        }
    }

    private long rate(Reading before, long events) {
        return Math.round(events * 1e9 / (last.at - before.at));
    }

    private static String quantile(Latency.Samples latency, double part) {
        return Text.of(Duration.ofNanos(latency.quantile(part)));
    }
}
