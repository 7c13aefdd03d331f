package dev.gosched.internal.observe;

import dev.gosched.diag.GoroutineInfo;
import dev.gosched.diag.GoroutineInfo.State;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A dump for reading: lock cycles first, then goroutines grouped by state and stack, the largest group first. */
final class DumpText {
    private static final int MAX_NAMED = 5;
    private static final int MAX_CYCLES = 20;

    private DumpText() {}

    static String of(Scheduler scheduler) {
        Census census = new Census(scheduler);
        List<Fiber> fibers = Reachability.listedFibers(scheduler);
        return of(census.everything(fibers), LockCycles.among(fibers));
    }

    /** The goroutines are from one {@link Census}, in which equal stacks are the same list. */
    static String of(List<GoroutineInfo> goroutines, List<List<String>> cycles) {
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
        for (List<GoroutineInfo> group : grouped(goroutines)) {
            out.append('\n').append(heading(group)).append('\n');
            if (group.getFirst().stack().isEmpty()) out.append("\tnot started\n");
            Frames.print(group.getFirst().stack(), out);
        }
        return out.toString();
    }

    private static List<List<GoroutineInfo>> grouped(List<GoroutineInfo> goroutines) {
        var byStack = new IdentityHashMap<List<StackTraceElement>, Map<String, List<GoroutineInfo>>>();
        for (GoroutineInfo g : goroutines) {
            byStack.computeIfAbsent(g.stack(), _ -> new LinkedHashMap<>())
                    .computeIfAbsent(status(g), _ -> new ArrayList<>())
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
        if (first.state() == State.WAITING) {
            List<Duration> waits = group.stream().map(GoroutineInfo::waited).toList();
            String least = Text.of(Collections.min(waits));
            String most = Text.of(Collections.max(waits));
            status += ", " + (least.equals(most) ? most : least + " to " + most);
        }
        if (group.size() == 1) return name(first.id(), first.name()) + " [" + status + "]:";
        String some = group.stream()
                .limit(MAX_NAMED)
                .map(g -> label(g.id(), g.name()))
                .collect(Collectors.joining(", ", "", group.size() > MAX_NAMED ? ", ..." : ""));
        return Text.count(group.size(), "goroutine") + " [" + status + "]: " + some;
    }

    private static String status(GoroutineInfo g) {
        return g.state() == State.WAITING ? g.waitReason() : Text.of(g.state());
    }

    static String name(long id, String threadName) {
        return "goroutine " + label(id, threadName);
    }

    private static String label(long id, String threadName) {
        return threadName.isEmpty() ? Long.toString(id) : id + " \"" + Text.printable(threadName) + "\"";
    }
}
