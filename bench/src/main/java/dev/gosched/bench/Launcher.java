package dev.gosched.bench;

import java.util.List;

/** Measures cases in a new process. */
interface Launcher {
    Result measure(Case c, Column column);

    /** Measures cases that may share a process. The results are in no particular order. */
    default List<Result> measure(List<Case> cases, Column column) {
        return cases.stream().map(c -> measure(c, column)).toList();
    }
}
