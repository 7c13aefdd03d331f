package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Text;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Go's {@code schedtrace} line, on standard error. */
final class SchedTrace {
    private SchedTrace() {}

    static void start(Scheduler scheduler, long period) {
        long start = Clock.SYSTEM.now();
        Runnable loop = () -> {
            while (true) {
                System.err.println(line(scheduler, Clock.SYSTEM.now() - start));
                Chores.pause(period);
            }
        };
        ServiceThreads.create("gosched-schedtrace", loop).start();
    }

    private static String line(Scheduler scheduler, long uptime) {
        SchedulerStats stats = scheduler.stats();
        List<Processor> procs = scheduler.processors();
        return Text.format(
                "SCHED %dms: gomaxprocs=%d idleprocs=%d threads=%d spinningthreads=%d idlethreads=%d"
                        + " runqueue=%d %s schedticks=%s",
                uptime / 1_000_000,
                stats.procs(),
                stats.idleProcs(),
                stats.threads(),
                stats.spinningThreads(),
                stats.idleThreads(),
                stats.globalQueue() + stats.preempted(), // Go keeps preempted goroutines in its global queue
                list(procs, Processor::queued),
                list(procs, Processor::slices));
    }

    private static String list(List<Processor> procs, ToLongFunction<Processor> figure) {
        return procs.stream().map(p -> figure.applyAsLong(p) + " ").collect(Collectors.joining("", "[ ", "]"));
    }
}
