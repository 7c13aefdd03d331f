package dev.gosched.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gosched.diag.CpuGroupInfo;
import dev.gosched.diag.Diagnostics;
import dev.gosched.diag.LatencyFeed;
import dev.gosched.diag.SchedulerMXBean;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/**
 * Publishes the figures of {@link SchedulerMXBean} under {@code gosched.*}. Binding it starts the scheduler, and a daemon
 * thread that records latencies and registers new CPU groups once a second, until this or the registry is closed.
 */
public final class GoschedMetrics implements MeterBinder, AutoCloseable {
    private final CountDownLatch closed = new CountDownLatch(1);

    public GoschedMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        Meters meters = new Meters(registry, Diagnostics.scheduler(), Tags.empty());
        meters.gauge("procs", "Ps", SchedulerMXBean::getProcs);
        meters.gauge("procs.idle", "Ps with nothing to run", SchedulerMXBean::getIdleProcs);
        meters.gauge("threads", "Ms", SchedulerMXBean::getThreads);
        meters.gauge("threads.idle", "Ms with nothing to run", SchedulerMXBean::getIdleThreads);
        meters.gauge("goroutines", "Goroutines that have not ended", SchedulerMXBean::getGoroutines);
        meters.gauge("queue.global", "Goroutines in the global queue", SchedulerMXBean::getGlobalQueue);
        meters.gauge(
                "queue.local",
                "Goroutines in the queues of all Ps",
                s -> Arrays.stream(s.getLocalQueues()).sum());
        meters.gauge("queue.preempted", "Preempted goroutines that wait for a P", SchedulerMXBean::getPreemptedQueue);
        meters.gauge("freezing", "1 if preempted goroutines are frozen, else 0", s -> s.isFreezingHogs() ? 1 : 0);
        meters.counter("spawns", "Goroutines started", SchedulerMXBean::getSpawned);
        meters.counter("switches", "Goroutines started or resumed on a P", SchedulerMXBean::getSwitches);
        meters.counter("steals", "Steals from another P's queue", SchedulerMXBean::getSteals);
        meters.counter("handoffs", "Ps taken from blocked Ms", SchedulerMXBean::getHandOffs);
        meters.counter("preemptions", "Goroutines preempted", SchedulerMXBean::getPreemptions);
        TimeGauge.builder("gosched.runnable.oldest", meters.scheduler::getOldestRunnableNanos, NANOSECONDS)
                .description("How long the oldest runnable goroutine has been waiting for a P")
                .register(registry);

        Follower follower = new Follower(meters);
        follower.catchUp();
        Thread.ofPlatform()
                .name("gosched-metrics")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(() -> follow(follower, registry));
    }

    private void follow(Follower follower, MeterRegistry registry) {
        try {
            while (!closed.await(1, TimeUnit.SECONDS) && !registry.isClosed()) {
                try {
                    follower.catchUp();
                } catch (OutOfMemoryError noRoom) {
                    // The next round may find memory.
                }
            }
        } catch (InterruptedException askedToStop) {
            // The same as being closed.
        }
    }

    /** Ends the threads. The meters stay, but get no more latencies and no new groups. */
    @Override
    public void close() {
        closed.countDown();
    }

    /** Keeps up the meters that a registry cannot read for itself. */
    private static final class Follower {
        private final Meters meters;
        private final LatencyFeed feed = Diagnostics.latencyFeed();
        private final Timer latency;
        private final Set<String> known = new HashSet<>();
        private final Set<String> limited = new HashSet<>();

        Follower(Meters meters) {
            this.meters = meters;
            Duration[] bounds = meters.scheduler.getLatencyHistogram().stream()
                    .filter(bucket -> bucket.atMostNanos() < Long.MAX_VALUE)
                    .map(bucket -> Duration.ofNanos(bucket.atMostNanos()))
                    .toArray(Duration[]::new);
            this.latency = Timer.builder("gosched.latency")
                    .description("Sampled times from runnable to running")
                    .serviceLevelObjectives(bounds)
                    .register(meters.registry);
        }

        void catchUp() {
            feed.drainTo(nanos -> latency.record(nanos, NANOSECONDS));
            meters.scheduler.getCpuGroups().values().forEach(this::register);
        }

        private void register(CpuGroupInfo group) {
            String name = group.name();
            if (known.add(name)) {
                Meters own = meters.ofGroup(name);
                own.seconds("group.cpu", "CPU time used", s -> s.cpuGroup(name).cpuNanos());
                own.seconds(
                        "group.wait",
                        "Time spent preempted, held back or in the backlog",
                        s -> s.cpuGroup(name).waitNanos());
                own.gauge(
                        "group.weight",
                        "Its share of contended Ps",
                        s -> s.cpuGroup(name).weight());
            }
            if (Double.isFinite(group.limit()) && limited.add(name)) {
                meters.ofGroup(name).gauge("group.limit", "The most cores that it may use", s -> {
                    double limit = s.cpuGroup(name).limit();
                    return Double.isFinite(limit) ? limit : Double.NaN;
                });
            }
        }
    }

    /** Micrometer holds a meter's object weakly and its function strongly, so each function holds the bean. */
    private record Meters(MeterRegistry registry, SchedulerMXBean scheduler, Tags tags) {
        Meters ofGroup(String name) {
            return new Meters(registry, scheduler, Tags.of("group", name));
        }

        void gauge(String name, String description, ToDoubleFunction<SchedulerMXBean> figure) {
            Gauge.builder("gosched." + name, () -> figure.applyAsDouble(scheduler))
                    .description(description)
                    .tags(tags)
                    .register(registry);
        }

        void counter(String name, String description, ToDoubleFunction<SchedulerMXBean> figure) {
            total(name, description, figure).register(registry);
        }

        void seconds(String name, String description, ToDoubleFunction<SchedulerMXBean> nanos) {
            total(name, description, s -> nanos.applyAsDouble(s) / 1e9)
                    .baseUnit("seconds")
                    .register(registry);
        }

        private FunctionCounter.Builder<SchedulerMXBean> total(
                String name, String description, ToDoubleFunction<SchedulerMXBean> figure) {
            return FunctionCounter.builder("gosched." + name, scheduler, _ -> figure.applyAsDouble(scheduler))
                    .description(description)
                    .tags(tags);
        }
    }
}
