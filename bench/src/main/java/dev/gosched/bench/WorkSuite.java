package dev.gosched.bench;

import static dev.gosched.bench.Limit.atLeast;
import static dev.gosched.bench.Limit.atMost;
import static dev.gosched.bench.Peer.GO;
import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.Peer.JDK;
import static dev.gosched.bench.workload.Metric.CORES;
import static dev.gosched.bench.workload.Metric.CPU;
import static dev.gosched.bench.workload.Metric.PERFECT_USE;
import static dev.gosched.bench.workload.Metric.TIME;

import java.util.ArrayList;
import java.util.List;

/** Programs of the shapes that people write: with work between channel operations, without any, and nearly idle. */
final class WorkSuite {
    private static final List<Column> BESIDE_GO = Column.plain(GOSCHED, GO);
    private static final int WORK_NANOS = 80_000_000;
    private static final int MOST_PIECES = 200_000;
    private static final int FULL_USE_FROM_NANOS = 3_000;

    private WorkSuite() {}

    static Suite work() {
        var cases = new ArrayList<Case>();
        for (Case shape : List.of(
                shape("pipe0", "pipeline", 2, 0),
                shape("pipe16", "pipeline", 2, 16),
                shape("pool0", "workerPool", 4, 0),
                shape("pool64", "workerPool", 4, 64),
                shape("scatter", "scatterGather", 2, 0),
                shape("reply", "requestReply", 4, 0),
                shape("tree", "forkJoin", 0, 0))) {
            cases.add(costing(shape, 100, ""));
            cases.add(costing(shape, 300, "-random").with("random", 1));
            cases.add(costing(shape, 1_000, "-alloc").with("bytes", 1_024));
            cases.add(costing(shape, 3_000, ""));
            cases.add(costing(shape, 20_000, "-random").with("random", 1));
            cases.add(costing(shape, 100_000, ""));
        }
        return new Suite("work", "goroutines that compute; an operation is one piece of work", BESIDE_GO, cases);
    }

    static Suite bare() {
        return new Suite(
                "bare",
                "channel programs of other shapes than the core suite's, with no work in them",
                BESIDE_GO,
                List.of(
                        shape("bare-pipe", "pipeline", 10, 0).with("n", 500_000),
                        shape("bare-pool", "workerPool", 4, 64).with("n", 500_000),
                        shape("bare-reply", "requestReply", 4, 0).with("n", 400_000),
                        shape("bare-tree", "forkJoin", 0, 0).with("n", 200_000),
                        Case.of("bare-sieve", "sieve", 8_000),
                        Case.of("bare-fanin", "fanIn", 80_000),
                        Case.of("bare-broadcast", "broadcast", 800_000),
                        Case.of("bare-limiter", "limiter", 300_000)));
    }

    static Suite light() {
        return new Suite(
                "light",
                "the CPU time of a pool that gets 10 us of work, and then a pause",
                BESIDE_GO,
                List.of(trickle("light-1ms", 1_000), trickle("light-10ms", 10_000)));
    }

    static Suite tool() {
        return new Suite(
                "tool",
                "hashing a directory tree in a new process; the JDK's column is a pool of platform threads",
                Column.plain(JDK, GOSCHED, GO),
                List.of(Case.of("hash-tree", "hashTree", 10_000)
                        .once(60)
                        .showing(TIME, CPU)
                        .limitedBy(atMost(TIME, 1).times())));
    }

    private static Case shape(String name, String workload, int tasksPerProc, int capacity) {
        return Case.of(name, workload)
                .with("tasksPerProc", tasksPerProc)
                .with("capacity", capacity)
                .with("nanos", 0)
                .with("bytes", 0);
    }

    private static Case costing(Case shape, int nanos, String suffix) {
        Limit nearGo = atLeast(TIME, 0.95).times();
        Case c = shape.named(shape.name() + "-" + Report.figure(nanos / 1e3) + "us" + suffix)
                .with("nanos", nanos)
                .with("n", Math.min(MOST_PIECES, WORK_NANOS / nanos))
                .showing(TIME, CPU, PERFECT_USE);
        return nanos < FULL_USE_FROM_NANOS ? c.limitedBy(nearGo) : c.limitedBy(nearGo, atLeast(PERFECT_USE, 80));
    }

    private static Case trickle(String name, int pauseMicros) {
        return shape(name, "trickle", 4, 0)
                .with("nanos", 10_000)
                .with("pauseMicros", pauseMicros)
                .with("warmups", 4) // Code that seldom runs is compiled late.
                .with("n", 500_000 / pauseMicros)
                .showing(CPU, CORES)
                .limitedBy(atLeast(CPU, 1).times());
    }
}
