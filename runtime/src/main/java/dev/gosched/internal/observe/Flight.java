package dev.gosched.internal.observe;

import dev.gosched.internal.observe.report.Latencies;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Frames;
import java.util.List;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** Events for the JDK Flight Recorder. Loading one would start the recorder, so none is loaded until somebody has. */
final class Flight {
    private static final boolean INSTALLED =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Flight() {}

    static boolean isRecorderUp() {
        return INSTALLED && FlightRecorder.isInitialized();
    }

    static void addPeriodicEvent(Scheduler scheduler) {
        FlightRecorder.addPeriodicEvent(Figures.class, () -> Figures.emit(scheduler));
    }

    static void stalled(long goroutine, boolean preempted, long nanos, List<StackTraceElement> stack) {
        Stall event = new Stall();
        if (!event.isEnabled()) return;
        StringBuilder frames = new StringBuilder();
        Frames.print(stack, frames);
        event.goroutine = goroutine;
        event.preempted = preempted;
        event.length = nanos;
        event.frames = frames.toString();
        event.commit();
    }

    @Name("dev.gosched.Stall")
    @Label("Stall")
    @Description("A goroutine was preempted, or blocked its M")
    @Category("gosched")
    @StackTrace(false)
    static final class Stall extends Event {
        long goroutine;
        boolean preempted;

        @Timespan
        long length;

        String frames = "";
    }

    @Name("dev.gosched.Scheduler")
    @Label("Scheduler")
    @Description("The scheduler's gauges, and its totals since the start")
    @Category("gosched")
    @Period("1 s")
    @StackTrace(false)
    static final class Figures extends Event {
        int procs;
        int idleProcs;
        int threads;
        long goroutines;
        int globalQueue;
        long localQueues;
        int preemptedQueue;
        long switches;
        long steals;
        long handOffs;
        long preemptions;

        @Timespan
        long latencyP50;

        @Timespan
        long latencyP99;

        static void emit(Scheduler scheduler) {
            SchedulerStats stats = scheduler.stats();
            Latencies latency = Latency.SHARED.recent(1_000_000_000);
            Figures event = new Figures();
            event.procs = stats.procs();
            event.idleProcs = stats.idleProcs();
            event.threads = stats.threads();
            event.goroutines = stats.goroutines();
            event.globalQueue = stats.globalQueue();
            event.localQueues = stats.localQueues();
            event.preemptedQueue = stats.hogs();
            event.switches = stats.dispatches();
            event.steals = stats.steals();
            event.handOffs = stats.handOffs();
            event.preemptions = stats.preemptions();
            event.latencyP50 = latency.quantile(0.5);
            event.latencyP99 = latency.quantile(0.99);
            event.commit();
        }
    }
}
