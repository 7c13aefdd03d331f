package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.ProcessFence;
import org.jspecify.annotations.Nullable;

/** Sysmon's slow chores. Those that could block run on threads of their own. */
final class Housekeeping {
    private static final long CPU_LIMIT_PERIOD = 1_000_000_000;

    // Linking the process-wide fence takes a tenth of a second of processor time, which only a busy program wins back.
    private static final long DISPATCHES_BEFORE_LINKING = 200_000;
    private static final long FENCES_BEFORE_LINKING = 2_000_000;

    private final Scheduler scheduler;
    private long nextTrim;
    private long nextCpuLimitCheck;
    private boolean linkingBegun = ProcessFence.coversAllThreads();
    private @Nullable Thread resizer;

    Housekeeping(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.nextTrim = scheduler.clock.after(scheduler.settings.idleTimeout());
        this.nextCpuLimitCheck = scheduler.clock.after(CPU_LIMIT_PERIOD);
    }

    void run(long now) {
        if (now >= nextTrim) {
            nextTrim = now + scheduler.settings.idleTimeout();
            for (Processor p : scheduler.processors.active().array()) p.timers.trim();
        }
        if (now >= nextCpuLimitCheck) {
            nextCpuLimitCheck = now + CPU_LIMIT_PERIOD;
            followCpuLimit();
        }
        if (!linkingBegun && (dispatches() >= DISPATCHES_BEFORE_LINKING || fences() >= FENCES_BEFORE_LINKING)) {
            linkingBegun = scheduler.machines.tryStart(Carrier.newServiceThread("gosched-linker", ProcessFence::link));
        }
    }

    private long dispatches() {
        long total = 0;
        for (Processor p : scheduler.processors.active().array()) total += p.dispatches();
        return total;
    }

    /** A program can be busy with pools or buffered channels and hardly switch. */
    private long fences() {
        long total = 0;
        for (Processor p : scheduler.processors.active().array()) {
            Machine m = p.owner();
            if (m != null) total += m.gate.fences;
        }
        return total;
    }

    private void followCpuLimit() {
        if (!scheduler.followsCpuLimit() || (resizer != null && resizer.isAlive())) return;
        int cpus = Runtime.getRuntime().availableProcessors();
        if (cpus == scheduler.procs()) return;
        resizer = Carrier.newServiceThread("gosched-resizer", () -> scheduler.processors.followCpuLimit(cpus));
        scheduler.machines.tryStart(resizer);
    }
}
