package dev.gosched.bench;

import static dev.gosched.bench.Limit.atLeast;
import static dev.gosched.bench.Limit.atMost;
import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.Peer.JDK;
import static dev.gosched.bench.workload.CpuGroups.Habit.BLOCK;
import static dev.gosched.bench.workload.CpuGroups.Habit.SPIN;
import static dev.gosched.bench.workload.CpuGroups.Habit.YIELD;
import static dev.gosched.bench.workload.Metric.ACCOUNT_ERROR;
import static dev.gosched.bench.workload.Metric.ADDED_COST;
import static dev.gosched.bench.workload.Metric.ADDED_P99;
import static dev.gosched.bench.workload.Metric.COMPLETED;
import static dev.gosched.bench.workload.Metric.LIMIT_ERROR;
import static dev.gosched.bench.workload.Metric.P50;
import static dev.gosched.bench.workload.Metric.P99;
import static dev.gosched.bench.workload.Metric.PS_BUSY;
import static dev.gosched.bench.workload.Metric.SHARE_ERROR;

import dev.gosched.bench.workload.CpuGroups.Habit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What CPU groups promise. */
final class GroupsSuite {
    private static final int DEADLINE_SECONDS = 30;

    private GroupsSuite() {}

    static Suite alone() {
        return new Suite(
                "groups-alone",
                "weights, limits and costs; in shares-A-to-B, 2 goroutines have weight A and 500 have weight B",
                Column.plain(GOSCHED),
                Stream.of(
                                shares(SPIN, 1, 3),
                                shares(SPIN, 100, 1),
                                shares(SPIN, 1, 100),
                                shares(YIELD, 3, 1),
                                shares(YIELD, 100, 1),
                                shares(YIELD, 1, 100),
                                shares(BLOCK, 3, 1),
                                shares(BLOCK, 1, 100),
                                limited(SPIN),
                                limited(BLOCK),
                                background(SPIN),
                                background(YIELD),
                                switches("yield", "yieldingInGroups"),
                                switches("pingpong", "pingpongInGroups"))
                        .map(c -> c.once(DEADLINE_SECONDS))
                        .toList());
    }

    static Suite onJetty() {
        return new Suite(
                "groups-jetty",
                "one tenant's delays while another keeps 200 requests of 50 ms in flight; completed counts the latter",
                Column.plain(JDK, GOSCHED),
                List.of(Case.of("tenants", "tenants")
                        .unchanged()
                        .with("warmups", 3)
                        .with("flood", 200)
                        .with("jobMillis", 50)
                        .with("millis", 3_000)
                        .showing(P99, P50, COMPLETED)
                        .limitedBy(atMost(P99, 10), atMost(P99, 0.01).times())));
    }

    /** Two goroutines can fill no more than two Ps. */
    private static Case shares(Habit habit, int fewWeight, int manyWeight) {
        return of("shares-" + fewWeight + "-to-" + manyWeight, "shares", habit)
                .with("procs", 2)
                .with("fewWeight", fewWeight)
                .with("manyWeight", manyWeight)
                .with("millis", 2_000)
                .showing(SHARE_ERROR, ACCOUNT_ERROR)
                .limitedBy(atMost(SHARE_ERROR, 10), atMost(ACCOUNT_ERROR, 5));
    }

    private static Case limited(Habit habit) {
        return of("limit", "limited", habit)
                .with("percent", 50)
                .with("tasks", 100)
                .with("windows", 3)
                .with("millis", 1_000)
                .showing(LIMIT_ERROR)
                .limitedBy(atMost(LIMIT_ERROR, 10));
    }

    private static Case background(Habit habit) {
        return of("background", "background", habit)
                .with("tasks", 100)
                .with("millis", 1_500)
                .showing(ADDED_P99, P99, PS_BUSY)
                .limitedBy(atMost(ADDED_P99, 2), atLeast(PS_BUSY, 90));
    }

    private static Case switches(String name, String workload) {
        return Case.of("1000-groups-" + name, workload, 1_000_000)
                .with("tasks", 1_000)
                .showing(ADDED_COST)
                .limitedBy(atMost(ADDED_COST, 30));
    }

    private static Case of(String name, String workload, Habit habit) {
        return Case.of(name + "-" + habit.name().toLowerCase(Locale.ROOT), workload)
                .with(habit.name(), 1);
    }
}
