package dev.gosched.internal.observe.report;

import dev.gosched.diag.GoroutineInfo;
import dev.gosched.diag.GoroutineInfo.State;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Json;
import dev.gosched.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Lock cycles first, then goroutines grouped by state, CPU group and stack, the largest group first.
 *
 * @param goroutines from one census, in which equal stacks are the same list
 */
public record Dump(List<GoroutineInfo> goroutines, List<List<String>> cycles) implements Report {
    private static final int MAX_NAMED = 5;
    private static final int MAX_CYCLES = 20;

    @Override
    public String text() {
        StringBuilder out = new StringBuilder(Text.count(goroutines.size(), "goroutine")).append('\n');
        for (List<String> cycle : cycles.subList(0, Math.min(cycles.size(), MAX_CYCLES))) {
            out.append("\nlock cycle:\n");
            for (String wait : cycle) out.append('\t').append(wait).append('\n');
        }
        if (cycles.size() > MAX_CYCLES) {
            out.append("\n... and ")
                    .append(Text.count(cycles.size() - MAX_CYCLES, "more lock cycle"))
                    .append('\n');
        }
        for (List<GoroutineInfo> group : grouped()) {
            out.append('\n').append(heading(group)).append('\n');
            if (group.getFirst().stack().isEmpty()) out.append("\tnot started\n");
            Frames.print(group.getFirst().stack(), out);
        }
        return out.toString();
    }

    @Override
    public Object json() {
        return Json.object(
                "goroutines", goroutines.size(),
                "lockCycles", cycles.stream().map(List::stream),
                "groups", grouped().stream().map(Dump::json));
    }

    private static Object json(List<GoroutineInfo> group) {
        GoroutineInfo first = group.getFirst();
        var members = group.stream()
                .map(g -> Json.object(
                        "id",
                        g.id(),
                        "name",
                        g.name(),
                        "nanos",
                        timeOf(g).toNanos(),
                        "cpuGroup",
                        g.cpuGroup(),
                        "cpuNanos",
                        g.cpuTime().toNanos()));
        return Json.object(
                "state", Text.of(first.state()),
                "waitReason", first.waitReason(),
                "stack", first.stack().stream().map(Frames::describe),
                "goroutines", members);
    }

    private static Duration timeOf(GoroutineInfo g) {
        return g.state() == State.WAITING ? g.waited() : g.ran();
    }

    private List<List<GoroutineInfo>> grouped() {
        var byStack = new IdentityHashMap<List<StackTraceElement>, Map<String, List<GoroutineInfo>>>();
        for (GoroutineInfo g : goroutines) {
            byStack.computeIfAbsent(g.stack(), _ -> new LinkedHashMap<>())
                    .computeIfAbsent(status(g) + "\n" + g.cpuGroup(), _ -> new ArrayList<>())
                    .add(g);
        }
        return byStack.values().stream()
                .flatMap(byStatus -> byStatus.values().stream())
                .sorted(Comparator.<List<GoroutineInfo>>comparingInt(group -> -group.size())
                        .thenComparingLong(group -> group.getFirst().id()))
                .toList();
    }

    private static String heading(List<GoroutineInfo> group) {
        GoroutineInfo first = group.getFirst();
        String status = status(first);
        if (first.state() != State.RUNNABLE) status += ", " + range(group, Dump::timeOf);
        if (group.stream().anyMatch(g -> g.cpuTime().isPositive()))
            status += ", CPU " + range(group, GoroutineInfo::cpuTime);
        status += cpuGroupOf(first);
        if (group.size() == 1) return name(first.id(), first.name()) + " [" + status + "]:";
        String some = group.stream()
                .limit(MAX_NAMED)
                .map(g -> label(g.id(), g.name()))
                .collect(Collectors.joining(", ", "", group.size() > MAX_NAMED ? ", ..." : ""));
        return Text.count(group.size(), "goroutine") + " [" + status + "]: " + some;
    }

    private static String range(List<GoroutineInfo> group, Function<GoroutineInfo, Duration> time) {
        List<Duration> times = group.stream().map(time).toList();
        String least = Text.of(Collections.min(times));
        String most = Text.of(Collections.max(times));
        return least.equals(most) ? most : least + " to " + most;
    }

    private static String cpuGroupOf(GoroutineInfo g) {
        return g.cpuGroup().equals(Groups.DEFAULT.name()) ? "" : ", group " + Text.quoted(g.cpuGroup());
    }

    private static String status(GoroutineInfo g) {
        return g.state() == State.WAITING ? g.waitReason() : Text.of(g.state());
    }

    public static String name(long id, String threadName) {
        return "goroutine " + label(id, threadName);
    }

    private static String label(long id, String threadName) {
        return threadName.isEmpty() ? Long.toString(id) : id + " " + Text.quoted(threadName);
    }
}
