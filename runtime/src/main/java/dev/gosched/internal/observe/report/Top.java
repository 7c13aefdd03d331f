package dev.gosched.internal.observe.report;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.diag.Stall;
import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Json;
import dev.gosched.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One screen of {@code gosched top}, whose rates are those between two readings. */
public record Top(Reading before, Reading now, Latencies latency, Busiest busiest, List<Stall> stalls)
        implements Report {
    private static final int MAX_CULPRITS = 5;

    /** A P. Its M and its goroutine are null if it has none. */
    public record Row(
            int p, @Nullable Integer m, @Nullable Long g, int queue, int timers, long dispatches, long steals) {
        static Row of(Processor p) {
            Machine m = p.owner();
            Fiber fiber = m == null ? null : m.mounted();
            return new Row(
                    p.id(),
                    m == null ? null : m.number(),
                    fiber == null ? null : fiber.goroutine().id(),
                    p.waiting(),
                    p.pendingTimers(),
                    p.dispatches(),
                    p.steals());
        }
    }

    public record Reading(long at, SchedulerStats stats, List<Row> rows, Map<String, CpuGroupInfo> groups) {
        public static Reading of(Scheduler scheduler) {
            List<Row> rows = scheduler.processors().stream().map(Row::of).toList();
            return new Reading(Clock.SYSTEM.now(), scheduler.stats(), rows, Readings.groups());
        }
    }

    @Override
    public String text() {
        StringBuilder out = new StringBuilder();
        summary(out);
        String columns = "%4s %6s %12s %6s %8s %12s %10s\n";
        out.append('\n');
        out.append(Text.format(columns, "P", "M", "GOROUTINE", "QUEUE", "TIMERS", "SWITCHES/s", "STEALS/s"));
        for (Row row : now.rows) {
            out.append(Text.format(
                    columns,
                    row.p,
                    Objects.toString(row.m, "idle"),
                    Objects.toString(row.g, "-"),
                    row.queue,
                    row.timers,
                    Text.format("%,d", rate(row, Row::dispatches)),
                    Text.format("%,d", rate(row, Row::steals))));
        }
        cpuUse().tables(out);
        worst().table(out);
        return out.toString();
    }

    private void summary(StringBuilder out) {
        SchedulerStats stats = now.stats;
        out.append(Text.format(
                "goroutines  %,d alive, %,d in the global queue, %,d preempted\n",
                stats.goroutines(), stats.globalQueue(), stats.preempted()));
        out.append(Text.format(
                "Ps and Ms   %d Ps (%d idle), %d Ms (%d idle, %d spinning); hogs %s\n",
                stats.procs(),
                stats.idleProcs(),
                stats.threads(),
                stats.idleThreads(),
                stats.spinningThreads(),
                stats.freezes() ? "are frozen" : "only lose their P"));
        out.append(Text.format(
                "per second  %,d spawns, %,d switches, %,d steals, %,d hand-offs, %,d preemptions\n",
                rate(SchedulerStats::spawned),
                rate(SchedulerStats::dispatches),
                rate(SchedulerStats::steals),
                rate(SchedulerStats::handOffs),
                rate(SchedulerStats::preemptions)));
        out.append(
                latency.count() == 0
                        ? "latency     no samples\n"
                        : Text.format(
                                "latency     p50 %s, p99 %s, max %s, of %s\n",
                                quantile(0.5), quantile(0.99), quantile(1), Text.count(latency.count(), "sample")));
        long oldest = Readings.oldestWait(stats);
        out.append(
                oldest == 0
                        ? "oldest      nothing waits for a P\n"
                        : "oldest      runnable for " + Text.of(Duration.ofNanos(oldest)) + "\n");
    }

    private CpuUse cpuUse() {
        return new CpuUse(before.groups, now.groups, busiest, now.at - before.at);
    }

    private Culprits worst() {
        return new Culprits(stalls.stream().limit(MAX_CULPRITS).toList());
    }

    private String quantile(double part) {
        return Text.of(Duration.ofNanos(latency.quantile(part)));
    }

    @Override
    public Object json() {
        SchedulerStats stats = now.stats;
        // spotless:off
        return Json.object(
                "goroutines", stats.goroutines(),
                "globalQueue", stats.globalQueue(),
                "preemptedQueue", stats.preempted(),
                "procs", stats.procs(),
                "idleProcs", stats.idleProcs(),
                "threads", stats.threads(),
                "idleThreads", stats.idleThreads(),
                "spinningThreads", stats.spinningThreads(),
                "freezes", stats.freezes(),
                "perSecond", Json.object(
                        "spawns", rate(SchedulerStats::spawned),
                        "switches", rate(SchedulerStats::dispatches),
                        "steals", rate(SchedulerStats::steals),
                        "handOffs", rate(SchedulerStats::handOffs),
                        "preemptions", rate(SchedulerStats::preemptions)),
                "latency", Json.object(
                        "samples", latency.count(),
                        "p50Nanos", latency.quantile(0.5),
                        "p99Nanos", latency.quantile(0.99),
                        "maxNanos", latency.quantile(1)),
                "oldestRunnableNanos", Readings.oldestWait(stats),
                "cpuGroups", cpuUse().groupsJson(),
                "busiest", cpuUse().busiestJson(),
                "processors", now.rows.stream().map(row -> Json.object(
                        "p", row.p,
                        "m", row.m,
                        "goroutine", row.g,
                        "queue", row.queue,
                        "timers", row.timers,
                        "switchesPerSecond", rate(row, Row::dispatches),
                        "stealsPerSecond", rate(row, Row::steals))),
                "stalls", worst().json());
        // spotless:on
    }

    private long rate(ToLongFunction<SchedulerStats> total) {
        return perSecond(total.applyAsLong(now.stats) - total.applyAsLong(before.stats));
    }

    private long rate(Row row, ToLongFunction<Row> total) {
        Row then = row.p < before.rows.size() ? before.rows.get(row.p) : row; // or it was added meanwhile
        return perSecond(total.applyAsLong(row) - total.applyAsLong(then));
    }

    private long perSecond(long events) {
        return Math.round(events * 1e9 / (now.at - before.at));
    }
}
