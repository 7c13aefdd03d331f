package dev.gosched.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gosched.diag.Diagnostics;
import dev.gosched.diag.SchedulerMXBean;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;

/** Publishes the figures of {@link SchedulerMXBean} under {@code gosched.*}. Binding it starts the scheduler. */
public final class GoschedMetrics implements MeterBinder {
    public GoschedMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        Meters meters = new Meters(registry, Diagnostics.scheduler());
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
        meters.counter("spawns", "Goroutines started", SchedulerMXBean::getSpawned);
        meters.counter("switches", "Goroutines started or resumed on a P", SchedulerMXBean::getSwitches);
        meters.counter("steals", "Steals from another P's queue", SchedulerMXBean::getSteals);
        meters.counter("handoffs", "Ps taken from blocked Ms", SchedulerMXBean::getHandOffs);
        meters.counter("preemptions", "Goroutines preempted", SchedulerMXBean::getPreemptions);
        meters.latency("0.5", SchedulerMXBean::getLatencyP50Nanos);
        meters.latency("0.99", SchedulerMXBean::getLatencyP99Nanos);
        meters.latency("1", SchedulerMXBean::getLatencyMaxNanos);
    }

    /** Micrometer holds a meter's object weakly and its function strongly, so each function holds the bean. */
    private record Meters(MeterRegistry registry, SchedulerMXBean scheduler) {
        void gauge(String name, String description, ToDoubleFunction<SchedulerMXBean> figure) {
            Gauge.builder("gosched." + name, () -> figure.applyAsDouble(scheduler))
                    .description(description)
                    .register(registry);
        }

        void counter(String name, String description, ToDoubleFunction<SchedulerMXBean> figure) {
            FunctionCounter.builder("gosched." + name, scheduler, _ -> figure.applyAsDouble(scheduler))
                    .description(description)
                    .register(registry);
        }

        void latency(String quantile, ToDoubleFunction<SchedulerMXBean> figure) {
            TimeGauge.builder("gosched.latency", () -> figure.applyAsDouble(scheduler), NANOSECONDS)
                    .tag("quantile", quantile)
                    .description("Time from runnable to running, sampled over the last minute")
                    .register(registry);
        }
    }
}
