package dev.gosched.internal.observe.warn;

import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.threads.Transitions;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;

/** Says once that freezing is unavailable, when a goroutine has been preempted and the operator has not turned it off. */
public final class Unfrozen implements Check {
    private final Scheduler scheduler;
    private boolean isDone;

    public Unfrozen(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.isDone = !scheduler.settings().freeze();
    }

    @Override
    public String look(long now) {
        if (isDone || !Management.isLoaded()) return ""; // until then the freezer has not decided
        SchedulerStats stats = scheduler.stats();
        if (stats.preemptions() == 0 || stats.freezes()) return "";
        isDone = true;
        return "preempted goroutines cannot be frozen " + cause()
                + ", so they lose their P but keep using the CPU (-Dgosched.preempt=detach accepts this)\n";
    }

    private static String cause() {
        if (Launch.isDebugged()) return "under a debugger";
        if (Transitions.areAdvised()) return "beside an agent that has changed virtual threads";
        return Management.collectorAllowsFreezing()
                ? "while JVMTI refuses to suspend threads"
                : "without -XX:+UseG1GC or -XX:+UseShenandoahGC";
    }
}
