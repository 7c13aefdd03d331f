package dev.gosched.bench;

import static dev.gosched.bench.Peer.GOSCHED;
import static dev.gosched.bench.workload.Metric.TIME;

import dev.gosched.bench.workload.Callers.Kind;
import java.util.ArrayList;
import java.util.List;

/** The {@code callers} suite, whose columns are the kinds of thread that call gosched. */
final class CallersSuite {
    private CallersSuite() {}

    static Suite suite() {
        var cases = new ArrayList<Case>();
        for (Case c : List.of(
                Case.of("call-unbuffered", "passElement", 100_000).with("capacity", 0),
                Case.of("call-buffered", "passElement", 1_000_000).with("capacity", 128),
                Case.of("call-select", "selectWithDeadline", 100_000),
                Case.of("call-mutex", "lockAndUnlock", 3_000_000),
                Case.of("call-async", "startAndAwait", 50_000),
                Case.of("call-context", "timeAndCancel", 500_000))) {
            for (int tasks : List.of(2, 200)) {
                cases.add(c.named(c.name() + "-" + tasks).with("tasks", tasks).showing(TIME));
            }
        }
        return new Suite(
                "callers",
                "gosched's features from each kind of thread; a name ends in the number of callers",
                List.of(
                        Column.of(GOSCHED, Kind.GOROUTINE.option()).labelled("goroutine"),
                        Column.of(GOSCHED, Kind.PLATFORM.option()).labelled("platform"),
                        Column.of(GOSCHED, Kind.VIRTUAL.option()).labelled("virtual"),
                        Column.of(GOSCHED, Kind.VIRTUAL.option(), Agent.option())
                                .labelled("agent")),
                cases);
    }
}
