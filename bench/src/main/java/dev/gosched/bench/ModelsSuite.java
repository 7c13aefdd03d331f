package dev.gosched.bench;

import dev.gosched.bench.workload.Model;
import java.util.List;

/** The suite of {@code --models}, whose columns are designs of a scheduler. */
final class ModelsSuite {
    static final String NAME = "models";

    private ModelsSuite() {}

    static Suite suite() {
        return new Suite(
                NAME,
                "the same code on gosched (G-M-P), on Ms that share one locked queue (G-M), on one P (N:1) and on an"
                        + " OS thread for each task (1:1)",
                List.of(
                        Column.of(Peer.GOSCHED, Model.GMP.option()).labelled("G-M-P"),
                        Column.of(Peer.GOSCHED, Model.GM.option()).labelled("G-M"),
                        Column.of(Peer.GOSCHED, Model.GMP.option(), "-Dgosched.procs=1")
                                .labelled("N:1"),
                        Column.of(Peer.GOSCHED, Model.THREAD_PER_TASK.option()).labelled("1:1")),
                List.of(
                        Case.of("models-spawn", "startInBatches", 20_000).with("tasks", 16),
                        Case.of("models-switch", "takeTurns", 300_000).with("pairs", 16),
                        Case.of("models-compute", "computeInParallel", 2_000)));
    }
}
