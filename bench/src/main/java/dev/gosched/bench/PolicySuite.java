package dev.gosched.bench;

import static dev.gosched.bench.Limit.atLeast;
import static dev.gosched.bench.Limit.atMost;
import static dev.gosched.bench.Peer.GO;
import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.Peer.JDK;
import static dev.gosched.bench.workload.Metric.COMPLETED;
import static dev.gosched.bench.workload.Metric.CORES;
import static dev.gosched.bench.workload.Metric.HEAVY_P50;
import static dev.gosched.bench.workload.Metric.LOCK_WAIT;
import static dev.gosched.bench.workload.Metric.MAX;
import static dev.gosched.bench.workload.Metric.MEAN_COMPLETION;
import static dev.gosched.bench.workload.Metric.P50;
import static dev.gosched.bench.workload.Metric.P99;
import static dev.gosched.bench.workload.Metric.RESIDENT;
import static dev.gosched.bench.workload.Metric.STARTED;
import static dev.gosched.bench.workload.Metric.START_DELAY;
import static dev.gosched.bench.workload.Metric.THREADS;
import static dev.gosched.bench.workload.Metric.THROUGHPUT;
import static dev.gosched.bench.workload.Metric.TOTAL;
import static dev.gosched.bench.workload.Metric.TURN_SPREAD;
import static dev.gosched.bench.workload.Metric.WARM_UP;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The loads that a policy of preemption can help or harm. Each runs once, in a process of its own. */
final class PolicySuite {
    private static final int DEADLINE_SECONDS = 30;
    private static final Limit FEW_THREADS = atMost(THREADS, 300);
    private static final String TIGHT_HEAP = "-Xmx256m";
    private static final List<String> OTHER_COLLECTORS = List.of("Serial", "Parallel", "Z");

    private PolicySuite() {}

    static Suite besideStock() {
        return new Suite(
                "policy-stock",
                "plain virtual threads, on the stock scheduler and under the agent",
                Column.plain(JDK, GOSCHED),
                Stream.of(fairness(), bursts(), tightHeaps(), tails(), holders(), initializers())
                        .flatMap(List::stream)
                        .map(c -> ServerLauncher.measures(c) ? c : c.once(DEADLINE_SECONDS))
                        .map(Case::unchanged)
                        .toList());
    }

    static Suite besideGo() {
        // The limits of these loads are against the stock scheduler, so here they are only compared.
        Stream<Case> compared = Stream.of(
                        sleepers(8, 2_000),
                        mixed(200),
                        burst(100, 50),
                        tail(30),
                        holder("lock", 0),
                        initializer("initializer-8000", 8_000))
                .map(c -> c.named("go-" + c.name()).limitedBy());
        Stream<Case> limited = Stream.of(
                handOff("handoff-go", "stuckInFile"),
                hogs("endless-100", 100),
                hogs("endless-100-intrinsic", 100).with("hashedMegabytes", 64),
                hogs("endless-100-agent", 100).with("hashedMegabytes", 64).unchanged(),
                hogs("endless-1000", 1_000),
                hogs("endless-1000-intrinsic", 1_000).with("hashedMegabytes", 16));
        return new Suite(
                "policy-go",
                "goroutines, in Go and on gosched; a case that ends in -agent gives gosched plain virtual threads",
                Column.plain(GO, GOSCHED),
                Stream.concat(compared, limited)
                        .map(c -> c.once(DEADLINE_SECONDS + 15))
                        .toList());
    }

    static Suite longBurst() {
        return new Suite(
                "long-burst",
                "250 s of work, on the stock scheduler and under the agent",
                Column.plain(JDK, GOSCHED),
                List.of(burst(5_000, 50).named("whole-5000x50ms").unchanged().once(400)));
    }

    private static List<Case> fairness() {
        return List.of(sleepers(8, 2_000), sleepers(100, 200), mixed(200), mixed(3_000));
    }

    private static Case sleepers(int tasks, int turnMicros) {
        return turns("starve-" + tasks, "sleepers", tasks, turnMicros)
                .showing(MAX, TURN_SPREAD)
                .limitedBy(atMost(MAX, 3).times(), atMost(TURN_SPREAD, 1.5));
    }

    private static Case mixed(int turnMicros) {
        return turns("mix-" + turnMicros + "us", "mixedWakeUps", 4, turnMicros).showing(MAX, TURN_SPREAD);
    }

    private static Case turns(String name, String workload, int tasks, int turnMicros) {
        return Case.of(name, workload)
                .with("tasks", tasks)
                .with("turnMicros", turnMicros)
                .with("millis", 2_000);
    }

    private static List<Case> bursts() {
        var cases = new ArrayList<>(List.of(burst(800, 5), burst(250, 15), burst(200, 50), burst(20, 250)));
        cases.add(burst(4, 2_000));
        cases.add(burst(5_000, 50)
                .with("millis", 3_000)
                .showing(COMPLETED, P50, THREADS)
                .limitedBy(atMost(P50, 0.1).times(), FEW_THREADS));
        OTHER_COLLECTORS.forEach(name -> cases.add(under(name, burst(80, 50, 0.2))));
        cases.add(onOneCpu(under("Serial", burst(40, 50, 0.2), TIGHT_HEAP)));
        cases.add(onOneCpu(under("G1", burst(40, 50), TIGHT_HEAP)));
        return cases;
    }

    private static Case burst(int jobs, int jobMillis) {
        return burst(jobs, jobMillis, 0.1);
    }

    private static Case burst(int jobs, int jobMillis, double lightDelay) {
        return jobs("burst-" + jobs + "x" + jobMillis + "ms", jobs, jobMillis, 0)
                .showing(TOTAL, MEAN_COMPLETION, P50, THREADS, CORES)
                .limitedBy(
                        atMost(TOTAL, 1.1).times(),
                        atMost(MEAN_COMPLETION, 1.3).times(),
                        atMost(P50, lightDelay).times(),
                        FEW_THREADS);
    }

    private static List<Case> tightHeaps() {
        Case growing = heap(30, 120, 32).with("growing", 1);
        var cases = new ArrayList<>(List.of(heap(200, 40, 8), heap(250, 15, 2), heap(10, 400, 64)));
        cases.add(growing.named(growing.name() + "-growing"));
        OTHER_COLLECTORS.forEach(name -> cases.add(under(name, heap(80, 40, 8), TIGHT_HEAP)));
        cases.add(onOneCpu(under("Serial", heap(50, 40, 16), TIGHT_HEAP)));
        return cases;
    }

    private static Case heap(int jobs, int jobMillis, int megabytes) {
        return jobs("heap-" + jobs + "x" + jobMillis + "ms-" + megabytes + "mb", jobs, jobMillis, megabytes)
                .withJvmOptions(TIGHT_HEAP)
                .showing(TOTAL, P50, RESIDENT)
                .limitedBy(atMost(TOTAL, 1.15).times());
    }

    private static Case jobs(String name, int jobs, int jobMillis, int megabytes) {
        return Case.of(name, "burst", jobs).with("jobMillis", jobMillis).with("kilobytes", megabytes << 10);
    }

    private static Case under(String collector, Case c, String... options) {
        return c.named(c.name() + "-" + (collector.equals("Z") ? "zgc" : collector.toLowerCase(Locale.ROOT)))
                .withJvmOptions(Stream.concat(Stream.of("-XX:+Use" + collector + "GC"), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static Case onOneCpu(Case c) {
        return c.named(c.name() + "-1cpu").with("oneCpu", 1);
    }

    private static List<Case> tails() {
        return List.of(
                tail(15), tail(30), tail(100), tail("tail-jetty", "jetty", 30).with("warmups", 15));
    }

    private static Case tail(int heavyMillis) {
        return tail("tail-" + heavyMillis + "ms", "mixedTail", heavyMillis);
    }

    private static Case tail(String name, String workload, int heavyMillis) {
        return Case.of(name, workload)
                .with("jobMillis", heavyMillis)
                .with("millis", 3_000)
                .showing(HEAVY_P50, P99, COMPLETED)
                .limitedBy(
                        atMost(HEAVY_P50, 3).times(),
                        atMost(P99, 0.6).times(),
                        atLeast(COMPLETED, 0.95).times());
    }

    private static List<Case> holders() {
        var cases = new ArrayList<Case>();
        for (String lock : List.of("monitor", "lock")) {
            for (Case c : List.of(holder(lock, 0), holder(lock, 20))) {
                cases.add(c.named(c.name() + "-virtual"));
                cases.add(c.named(c.name() + "-platform").with("platform", 1));
            }
        }
        return cases;
    }

    /** @param ahead how many jobs of the burst arrive before the holder */
    private static Case holder(String lock, int ahead) {
        return Case.of("holder-" + lock + (ahead > 0 ? "-midburst" : ""), lock + "Holder", 150)
                .with("ahead", ahead)
                .with("millis", 150)
                .showing(LOCK_WAIT)
                .limitedBy(atMost(LOCK_WAIT, 3).times());
    }

    private static List<Case> initializers() {
        return List.of(
                initializer("initializer-8000", 8_000),
                initializer("initializer-2000-sleeping", 2_000).with("sleeping", 1),
                handOff("handoff-file", "stuckInFile"),
                handOff("handoff-native", "stuckInNativeCall"));
    }

    private static Case initializer(String name, int tasks) {
        return Case.of(name, "slowInitializer", tasks)
                .with("millis", 1_000)
                .showing(TOTAL, THREADS, RESIDENT)
                .limitedBy(atMost(TOTAL, 1.5).times(), FEW_THREADS);
    }

    private static Case handOff(String name, String workload) {
        return Case.of(name, workload).with("millis", 1_000).showing(P50, MAX).limitedBy(atMost(P50, 2));
    }

    private static Case hogs(String name, int hogs) {
        return Case.of(name, "endlessHogs", hogs)
                .with("millis", 2_500)
                .showing(P99, START_DELAY, STARTED, THROUGHPUT, WARM_UP, THREADS)
                .limitedBy(
                        atMost(P99, 0.2).times(),
                        atMost(START_DELAY, 2),
                        atLeast(STARTED, 100),
                        atLeast(THROUGHPUT, 95));
    }
}
