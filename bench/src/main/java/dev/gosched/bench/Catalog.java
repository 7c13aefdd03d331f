package dev.gosched.bench;

import static dev.gosched.bench.Peer.GO;
import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.Peer.JDK;
import static dev.gosched.bench.workload.Metric.ADDED_TO_JAVA;
import static dev.gosched.bench.workload.Metric.CORES;
import static dev.gosched.bench.workload.Metric.EARLY_HOPS;
import static dev.gosched.bench.workload.Metric.FIRST_OUTPUT;
import static dev.gosched.bench.workload.Metric.IDLE_CPU;
import static dev.gosched.bench.workload.Metric.MAX;
import static dev.gosched.bench.workload.Metric.OFFERED;
import static dev.gosched.bench.workload.Metric.P50;
import static dev.gosched.bench.workload.Metric.P99;
import static dev.gosched.bench.workload.Metric.REQUESTS;
import static dev.gosched.bench.workload.Metric.RETAINED;
import static dev.gosched.bench.workload.Metric.SERVER_CPU;
import static dev.gosched.bench.workload.Metric.SMALLEST_SHARE;
import static dev.gosched.bench.workload.Metric.STARTED;
import static dev.gosched.bench.workload.Metric.THROUGHPUT;
import static dev.gosched.bench.workload.Metric.TIME;
import static dev.gosched.bench.workload.Metric.WAKE_UPS;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every suite and case. docs/benchmarks.md describes them. */
final class Catalog {
    private static final int MILLION = 1_000_000;
    private static final List<Column> EVERY_PEER = Column.plain(Peer.values());
    private static final List<Column> SCHEDULERS = Column.plain(GOSCHED, GO, JDK);

    /** The cases whose geometric mean against Go is the headline. */
    static final List<Case> HEADLINE = List.of(
            Case.of("spawn", "spawn", MILLION),
            skynet("skynet", 10),
            Case.of("pingpong", "pingpong", MILLION),
            stream("stream0", 1, 0, MILLION),
            stream("stream128", 1, 128, 3 * MILLION),
            Case.of("ring", "ring", MILLION).with("tasks", 1_000),
            Case.of("yield", "yielding", MILLION).with("tasks", 100),
            select("select4", 4),
            Case.of("mutex", "mutex", 3 * MILLION).with("tasks", 100),
            Case.of("sleep", "sleeping", 100_000).with("sleeps", 10));

    static final List<Suite> SUITES = List.of(
            core(),
            WorkSuite.work(),
            WorkSuite.bare(),
            WorkSuite.light(),
            WorkSuite.tool(),
            scale(),
            hogs(),
            blocking(),
            sysmon(),
            wide(),
            agent(),
            echo(),
            servers(),
            PolicySuite.besideStock(),
            PolicySuite.besideGo(),
            PolicySuite.longBurst(),
            GroupsSuite.alone(),
            GroupsSuite.onJetty(),
            ModelsSuite.suite(),
            SyncSuite.suite(),
            CallersSuite.suite());

    private Catalog() {}

    private static Suite core() {
        Case parked = Case.of("parked", "parked", MILLION).showing(RETAINED);
        return new Suite(
                "core",
                "the scheduler's basic operations",
                EVERY_PEER,
                Stream.concat(HEADLINE.stream(), Stream.of(parked)).toList());
    }

    private static Suite scale() {
        Case parked = Case.of("parked-1m", "parked", MILLION).showing(TIME, RETAINED);
        Case fanOut = Case.of("fanout-2p", "fanOut", 2_000).with("procs", 2).showing(TIME);
        parked = parked.withJvmOptions("-Xmx14g");
        return new Suite(
                "scale",
                "more goroutines, more Ps, and the floor; 10M parked would take Go about 28 GB",
                SCHEDULERS,
                List.of(
                        parked,
                        parked.named("parked-10m")
                                .with("n", 10 * MILLION)
                                .onlyOn(GOSCHED, JDK)
                                .dividedBy(parked.name()),
                        fanOut,
                        fanOut.named("fanout-1p").with("procs", 1).dividedBy(fanOut.name()),
                        Case.of("floor", "continuationSwitch", 2 * MILLION)
                                .showing(TIME)
                                .withJvmOptions("--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED")));
    }

    private static Suite hogs() {
        Case spinning = Case.of("hogs-100", "spinningHogs").with("hogs", 100).with("millis", 3_000);
        spinning = spinning.showing(P50, P99, MAX, WAKE_UPS, THROUGHPUT, SMALLEST_SHARE, CORES);
        return new Suite(
                "hogs",
                "a 1 ms sleeper's lateness beside hogs; 0 wake-ups means that it never woke while they"
                        + " ran, and its lateness is then only the length of the run",
                SCHEDULERS,
                List.of(
                        spinning,
                        spinning.named("hogs-1000")
                                .with("hogs", 1_000)
                                .with("millis", 6_000)
                                .showing(P50, P99, MAX, WAKE_UPS, THROUGHPUT, CORES),
                        Case.of("hogs-regex", "regexHogs")
                                .with("hogs", 100)
                                .with("millis", 3_000)
                                .showing(P50, P99, MAX, WAKE_UPS),
                        spinning.named("hogs-1p").with("hogs", 20).with("procs", 1)));
    }

    private static Suite blocking() {
        String hostsName = "gosched-bench-hosts-" + ProcessHandle.current().pid();
        Path hosts = Path.of(System.getProperty("java.io.tmpdir"), hostsName);
        return new Suite(
                "blocking",
                "the wait of a new goroutine while every P is stuck; one that has not started after 100 ms"
                        + " is taken never to, and the others are released",
                SCHEDULERS,
                List.of(
                        stuck("stuck-file", "stuckInFile"),
                        stuck("stuck-native", "stuckInNativeCall"),
                        stuck("stuck-dns", "stuckInDns").withJvmOptions("-Djdk.net.hosts.file=" + hosts),
                        stuck("stuck-process", "stuckInProcessWait"),
                        stuck("stuck-initializer", "stuckInInitializer"),
                        stuck("stuck-pinned", "stuckPinned"),
                        Case.of("idle", "idle").with("millis", 2_000).showing(IDLE_CPU)));
    }

    private static Suite sysmon() {
        return new Suite(
                "sysmon",
                "the headline cases without sysmon; 0.97x means that sysmon costs 3%",
                List.of(Column.of(GOSCHED), Column.of(GOSCHED, "-Dgosched.sysmon=false")),
                HEADLINE.stream().map(c -> c.named("sysmon-" + c.name())).toList());
    }

    private static Suite wide() {
        var cases = new ArrayList<Case>();
        for (int capacity : List.of(0, 1, 16, 1_024)) {
            cases.add(stream("mpmc-" + capacity, 8, capacity, MILLION));
        }
        for (int channels : List.of(2, 16, 64)) {
            cases.add(select("select-" + channels, channels));
        }
        cases.add(Case.of("select-timeout", "selectWithTimeout", 200_000));
        for (int depth : List.of(5, 50, 500)) {
            cases.add(Case.of("deep-" + depth, "deep", 50 * MILLION / (50 + depth))
                    .with("depth", depth));
        }
        cases.add(skynet("skynet-unbuffered", 0));
        cases.add(Case.of("block-once", "blockOnce", 500_000).with("tasks", 1_000));
        cases.add(Case.of("platform-spawn", "spawn", MILLION).with("platform", 1));
        cases.add(Case.of("platform-pingpong", "pingpong", 50_000).with("platform", 1));
        cases.add(stream("platform-stream", 1, 128, MILLION).with("platform", 1));
        cases.add(Case.of("timers", "timers", MILLION).with("tasks", 4));
        for (int procs : List.of(1, 2, 8, 64)) {
            cases.add(skynet("skynet-" + procs + "p", 10).with("procs", procs));
            cases.add(stream("mpmc-" + procs + "p", 64, 16, MILLION).with("procs", procs));
        }
        cases.add(Case.of("program-logs", "logs", MILLION));
        cases.add(Case.of("program-broker", "broker", 400_000));
        cases.add(Case.of("program-sort", "sort", 4 * MILLION));
        cases.add(Case.of("cold-start", "coldStart").showing(FIRST_OUTPUT, ADDED_TO_JAVA, EARLY_HOPS));
        cases.add(Case.of("cold-launcher", "launcher").showing(FIRST_OUTPUT, ADDED_TO_JAVA));
        return new Suite("wide", "other shapes of work, whole programs, cold start", EVERY_PEER, cases);
    }

    private static Suite agent() {
        Set<String> names = Set.of("spawn", "pingpong", "yield", "sleep");
        return new Suite(
                "agent",
                "plain virtual threads: under the agent, on the stock scheduler, and on gosched with no agent",
                List.of(Column.of(GOSCHED), Column.of(JDK), Agent.WITHOUT),
                HEADLINE.stream()
                        .filter(c -> names.contains(c.name()))
                        .map(c -> c.named("agent-" + c.name()).unchanged())
                        .toList());
    }

    private static Suite echo() {
        Case echo = server("echo", 3).showing(REQUESTS, SERVER_CPU);
        return new Suite(
                "echo",
                "a fixed small HTTP exchange, driven by wrk on the same cores; gosched is the JDK's server under the agent",
                SCHEDULERS,
                List.of(
                        echo.named("echo-10").with("connections", 10),
                        echo.named("echo-1000").with("connections", 1_000),
                        echo.named("echo-10000").with("connections", 10_000).with("millis", 4_000)));
    }

    private static Suite servers() {
        var cases = new ArrayList<Case>();
        for (Case c : List.of(server("helidon", 8), server("jetty", 15), server("spring", 15))) {
            cases.add(c.showing(REQUESTS, SERVER_CPU, OFFERED, P50, P99));
            cases.add(c.named(c.name() + "-hogs")
                    .with("warmups", 4)
                    .with("hogs", 8)
                    .with("millis", 4_000)
                    .showing(P99, P50));
        }
        return new Suite(
                "servers",
                "unchanged servers under the agent and on the stock scheduler; delays are at half load, or beside 8"
                        + " clients of a 500 ms CPU-bound endpoint",
                Column.plain(GOSCHED, JDK),
                cases);
    }

    /** @param warmups how many times the usual warm-up its code takes to compile while the cores are saturated */
    private static Case server(String name, int warmups) {
        return Case.of(name, name)
                .unchanged()
                .with("warmups", warmups)
                .with("connections", 64)
                .with("millis", 1_000);
    }

    private static Case skynet(String name, int capacity) {
        return Case.of(name, "skynet", MILLION).with("capacity", capacity);
    }

    private static Case stream(String name, int pairs, int capacity, int elements) {
        return Case.of(name, "stream", elements).with("pairs", pairs).with("capacity", capacity);
    }

    private static Case select(String name, int channels) {
        return Case.of(name, "selecting", 500_000).with("channels", channels);
    }

    private static Case stuck(String name, String workload) {
        return Case.of(name, workload).with("millis", 500).showing(P50, MAX, STARTED);
    }
}
