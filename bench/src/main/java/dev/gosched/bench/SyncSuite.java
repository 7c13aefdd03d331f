package dev.gosched.bench;

import static dev.gosched.bench.Peer.GO;
import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.Peer.JDK;

import java.util.ArrayList;
import java.util.List;

/** The {@code sync} suite: each primitive with one goroutine, and with eight that share it. */
final class SyncSuite {
    private static final int MILLION = 1_000_000;

    private SyncSuite() {}

    static Suite suite() {
        var cases = new ArrayList<Case>();
        for (Case c : List.of(
                Case.of("lock", "mutex", 3 * MILLION),
                Case.of("rw-read", "readWrite", 3 * MILLION).with("writes", 0),
                Case.of("rw-write", "readWrite", 2 * MILLION).with("writes", 8),
                Case.of("rw-mixed", "readWrite", 2 * MILLION).with("writes", 1),
                Case.of("waitgroup", "addDone", 3 * MILLION),
                Case.of("once", "once", MILLION),
                Case.of("semaphore", "semaphore", MILLION / 2),
                Case.of("singleflight", "singleFlight", MILLION / 2),
                Case.of("pool", "pool", 5 * MILLION),
                Case.of("with-cancel", "childContext", MILLION / 2).with("timed", 0),
                Case.of("with-timeout", "childContext", MILLION / 2).with("timed", 1),
                Case.of("timer-stop", "timerStop", MILLION / 2))) {
            cases.add(c.named(c.name() + "-1").with("tasks", 1));
            cases.add(c.named(c.name() + "-8").with("tasks", 8));
        }
        cases.add(Case.of("cond-2", "takingTurns", 200_000).with("tasks", 2));
        cases.add(Case.of("cond-8", "takingTurns", 50_000).with("tasks", 8));
        cases.add(Case.of("errgroup", "errGroup", 200_000).with("limit", -1));
        cases.add(Case.of("errgroup-limit", "errGroup", 200_000).with("limit", 8));
        cases.add(Case.of("cancel-100k", "cancelChildren", 100_000));
        cases.add(Case.of("cancel-1m", "cancelChildren", MILLION).dividedBy("cancel-100k"));
        Case select = Case.of("wide-select-1k", "wideSelect", MILLION).with("channels", 1_000);
        cases.add(select);
        cases.add(select.named("wide-select-10k").with("channels", 10_000).dividedBy(select.name()));
        return new Suite(
                "sync",
                "locks, contexts and groups; a name ends in the number of goroutines, or in the size",
                Column.plain(GOSCHED, GO, JDK),
                cases);
    }
}
