package dev.gosched.internal.observe.metrics;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/** Figures that several observers report. */
public final class Readings {
    private Readings() {}

    /**
     * How long the oldest runnable goroutine has waited. It is 0 when idle, since sysmon then sleeps and its figure is
     * stale.
     */
    public static long oldestWait(SchedulerStats stats) {
        boolean idle = stats.idleProcs() == stats.procs()
                && stats.globalQueue() + stats.localQueues() + stats.preempted() == 0;
        return idle ? 0 : stats.oldestWait();
    }

    /** By name, the default group first. */
    public static Map<String, CpuGroupInfo> groups() {
        Map<String, CpuGroupInfo> groups = new LinkedHashMap<>();
        for (Group group : Groups.all()) groups.put(group.name(), of(group));
        return groups;
    }

    public static Group existingGroup(String name) {
        Group group = Groups.find(name);
        if (group == null) throw new IllegalArgumentException("there is no CPU group " + Text.quoted(name));
        return group;
    }

    public static CpuGroupInfo of(Group group) {
        return new CpuGroupInfo(group.name(), group.weight(), group.limit(), group.cpuTime(), group.waitTime());
    }
}
