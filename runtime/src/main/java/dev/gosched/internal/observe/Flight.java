package dev.gosched.internal.observe;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.diag.LatencyBucket;
import dev.gosched.internal.observe.metrics.Readings;
import dev.gosched.internal.observe.report.Latencies;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Frames;
import java.util.List;
import java.util.Map;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Events for the JDK Flight Recorder. Loading an event class would start the recorder, so none is loaded until the
 * recorder is running. A recording gets only the events that it enables.
 */
final class Flight {
    private static final boolean INSTALLED =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Flight() {}

    static boolean isRecorderUp() {
        return INSTALLED && FlightRecorder.isInitialized();
    }

    /** Adds the events that the map lacks, and notes each hook there at once, since the next may fail to load. */
    static void addPeriodicEvents(Scheduler scheduler, Map<Class<?>, Runnable> hooks) {
        addPeriodicEvent(Figures.class, () -> Figures.emit(scheduler), hooks);
        addPeriodicEvent(GroupFigures.class, GroupFigures::emit, hooks);
        addPeriodicEvent(Bucket.class, Bucket::emit, hooks);
    }

    private static void addPeriodicEvent(Class<? extends Event> type, Runnable hook, Map<Class<?>, Runnable> hooks) {
        if (hooks.containsKey(type)) return;
        FlightRecorder.addPeriodicEvent(type, hook);
        hooks.put(type, hook);
    }

    static void removePeriodicEvent(Runnable hook) {
        FlightRecorder.removePeriodicEvent(hook);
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
    @Enabled(false)
    @StackTrace(false)
    static final class Stall extends Event {
        @Label("Goroutine")
        long goroutine;

        @Label("Preempted")
        boolean preempted;

        @Label("Length")
        @Timespan
        long length;

        @Label("Frames")
        String frames = "";
    }

    @Name("dev.gosched.Scheduler")
    @Label("Scheduler")
    @Description("The scheduler's gauges, and its totals since the start")
    @Category("gosched")
    @Period("1 s")
    @Enabled(false)
    @StackTrace(false)
    static final class Figures extends Event {
        @Label("Ps")
        int procs;

        @Label("Idle Ps")
        int idleProcs;

        @Label("Ms")
        int threads;

        @Label("Goroutines")
        long goroutines;

        @Label("Global Queue")
        int globalQueue;

        @Label("Local Queues")
        long localQueues;

        @Label("Preempted Queue")
        int preemptedQueue;

        @Label("Switches")
        long switches;

        @Label("Steals")
        long steals;

        @Label("Hand-Offs")
        long handOffs;

        @Label("Preemptions")
        long preemptions;

        @Label("Median Latency")
        @Timespan
        long latencyP50;

        @Label("99th Percentile Latency")
        @Timespan
        long latencyP99;

        @Label("Longest Latency")
        @Timespan
        long latencyMax;

        @Label("Age of Oldest Runnable")
        @Timespan
        long oldestRunnable;

        static void emit(Scheduler scheduler) {
            SchedulerStats stats = scheduler.stats();
            Latencies latency = Latency.SHARED.recent(scheduler, 1_000_000_000);
            Figures event = new Figures();
            event.procs = stats.procs();
            event.idleProcs = stats.idleProcs();
            event.threads = stats.threads();
            event.goroutines = stats.goroutines();
            event.globalQueue = stats.globalQueue();
            event.localQueues = stats.localQueues();
            event.preemptedQueue = stats.preempted();
            event.switches = stats.dispatches();
            event.steals = stats.steals();
            event.handOffs = stats.handOffs();
            event.preemptions = stats.preemptions();
            event.latencyP50 = latency.quantile(0.5);
            event.latencyP99 = latency.quantile(0.99);
            event.latencyMax = latency.quantile(1);
            event.oldestRunnable = Readings.oldestWait(stats);
            event.commit();
        }
    }

    @Name("dev.gosched.CpuGroup")
    @Label("CPU Group")
    @Description("A CPU group's settings, and its totals since it was made")
    @Category("gosched")
    @Period("5 s")
    @Enabled(false)
    @StackTrace(false)
    static final class GroupFigures extends Event {
        @Label("Name")
        String name = "";

        @Label("Weight")
        int weight;

        @Label("Limit in Cores")
        double limit;

        @Label("CPU Time")
        @Timespan
        long cpuTime;

        @Label("Waiting Time")
        @Description("Time spent preempted, held back or in the backlog, summed over its goroutines")
        @Timespan
        long waitTime;

        static void emit() {
            for (CpuGroupInfo group : Readings.groups().values()) {
                GroupFigures event = new GroupFigures();
                event.name = group.name();
                event.weight = group.weight();
                event.limit = group.limit();
                event.cpuTime = group.cpuNanos();
                event.waitTime = group.waitNanos();
                event.commit();
            }
        }
    }

    @Name("dev.gosched.LatencyBucket")
    @Label("Latency Bucket")
    @Description("One bucket of the histogram of times from runnable to running")
    @Category("gosched")
    @Period("5 s")
    @Enabled(false)
    @StackTrace(false)
    static final class Bucket extends Event {
        @Label("At Most")
        @Timespan
        long atMost;

        @Label("Samples")
        @Description("The sampled waits that were no longer than that, since sampling first began")
        long samples;

        static void emit() {
            for (LatencyBucket bucket : Latency.SHARED.histogram(5_000_000_000L)) {
                Bucket event = new Bucket();
                event.atMost = bucket.atMostNanos();
                event.samples = bucket.samples();
                event.commit();
            }
        }
    }
}
