package dev.gosched.internal.observe.report;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.internal.text.Json;
import dev.gosched.internal.text.Text;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The part of {@link Top} that says who used the CPU in a period. Names come last on a line, where any length fits. */
record CpuUse(Map<String, CpuGroupInfo> before, Map<String, CpuGroupInfo> now, Busiest busiest, long period) {
    private static final int MAX_GROUPS = 10;
    private static final int MAX_GOROUTINES = 5;

    void tables(StringBuilder out) {
        String columns = "%7s %12s %8s %7s %7s  %s\n";
        out.append('\n').append(Text.format(columns, "CPU%", "TIME", "HELD", "WEIGHT", "LIMIT", "GROUP"));
        for (CpuGroupInfo group : groups().subList(0, Math.min(now.size(), MAX_GROUPS))) {
            out.append(Text.format(
                    columns,
                    Text.format("%.1f", 100 * rate(group, CpuGroupInfo::cpuNanos)),
                    Text.of(Duration.ofNanos(group.cpuNanos())),
                    Text.format("%.1f", rate(group, CpuGroupInfo::waitNanos)),
                    group.weight(),
                    Double.isFinite(group.limit()) ? group.limit() : "-",
                    Text.printable(group.name())));
        }
        if (now.size() > MAX_GROUPS) out.append("... and " + Text.count(now.size() - MAX_GROUPS, "more group") + "\n");

        List<Busiest.Row> rows = busiest.first(MAX_GOROUTINES);
        if (!rows.isEmpty()) out.append(Text.format("\n%7s %12s  %s\n", "CPU%", "TIME", "BUSIEST"));
        for (Busiest.Row row : rows) {
            out.append(Text.format(
                    "%7.1f %12s  %s in %s\n",
                    100.0 * row.recentNanos() / period,
                    Text.of(Duration.ofNanos(row.cpuNanos())),
                    Dump.name(row.id(), row.name()),
                    Text.quoted(row.group())));
        }
    }

    // spotless:off
    Object groupsJson() {
        return groups().stream().map(group -> Json.object(
                "name", group.name(),
                "weight", group.weight(),
                "limit", Double.isFinite(group.limit()) ? group.limit() : null,
                "cores", rate(group, CpuGroupInfo::cpuNanos),
                "held", rate(group, CpuGroupInfo::waitNanos),
                "cpuNanos", group.cpuNanos(),
                "waitNanos", group.waitNanos()));
    }

    Object busiestJson() {
        return busiest.first(MAX_GOROUTINES).stream().map(row -> Json.object(
                "id", row.id(),
                "name", row.name(),
                "cpuGroup", row.group(),
                "cores", (double) row.recentNanos() / period,
                "cpuNanos", row.cpuNanos()));
    }
    // spotless:on

    /** The busiest first. */
    private List<CpuGroupInfo> groups() {
        return now.values().stream()
                .sorted(Comparator.comparingDouble(group -> -rate(group, CpuGroupInfo::cpuNanos)))
                .toList();
    }

    private double rate(CpuGroupInfo group, ToLongFunction<CpuGroupInfo> total) {
        CpuGroupInfo then = before.get(group.name());
        return (double) (total.applyAsLong(group) - (then == null ? 0 : total.applyAsLong(then))) / period;
    }
}
