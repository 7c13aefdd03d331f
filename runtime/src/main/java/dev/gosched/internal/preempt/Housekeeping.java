package dev.gosched.internal.preempt;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.os.ProcessFence;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;

/** Sysmon's slow chores. Those that could block run on threads of their own. */
final class Housekeeping {
    private static final long CPU_LIMIT_PERIOD = 1_000_000_000;

    // Linking membarrier takes a tenth of a second of CPU time, which only a busy or long program wins back. It is also
    // done early, at a quiet time, because the JDK's linker can break if the heap fills while a freeze links it.
    private static final long FENCES_BEFORE_LINKING = 1_000_000;
    private static final long LINKING_DELAY = 2_000_000_000;

    private final Scheduler scheduler;
    private final long trimPeriod;
    private final long linkAt;
    private long nextTrim;
    private long nextCpuLimitCheck;
    private boolean linkingBegun = ProcessFence.coversAllThreads();

    Housekeeping(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.trimPeriod = scheduler.settings().idleTimeout();
        this.linkAt = scheduler.after(LINKING_DELAY);
        this.nextTrim = scheduler.after(trimPeriod);
        this.nextCpuLimitCheck = scheduler.after(CPU_LIMIT_PERIOD);
    }

    void run(long now) {
        Management.load();
        if (now >= nextTrim) {
            nextTrim = now + trimPeriod;
            scheduler.trimTimers();
        }
        if (now >= nextCpuLimitCheck) {
            nextCpuLimitCheck = now + CPU_LIMIT_PERIOD;
            scheduler.followCpuLimit();
        }
        if (!linkingBegun
                && ((now >= linkAt && scheduler.idleProcs() > 0) || fences() >= FENCES_BEFORE_LINKING)
                && ServiceThreads.mayLink()) {
            linkingBegun = ServiceThreads.tryStart(ServiceThreads.create("gosched-linker", ProcessFence::link));
        }
    }

    private long fences() {
        long total = 0;
        for (Processor p : scheduler.processors()) {
            Machine m = p.owner();
            if (m != null) total += m.gateEntries();
        }
        return total;
    }
}
