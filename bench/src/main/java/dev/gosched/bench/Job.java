package dev.gosched.bench;

import dev.gosched.bench.workload.Run;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** What a peer's process is told of one case; {@code job} in main.go. */
record Job(String workload, Map<String, Integer> params, long warmupMillis, int iterations) {
    /** Code that is already compiled needs only this fraction of the warm-up, to grow its heap and stacks. */
    private static final int COMPILED_WARMUP_DIVISOR = 5;

    static Job once(Case c) {
        return new Job(c.workload(), c.params(), 0, 1);
    }

    /** The jobs of cases that share a process. */
    static List<Job> of(List<Case> cases, Peer peer, Effort effort) {
        var jobs = new ArrayList<Job>();
        var seen = new HashSet<String>();
        for (Case c : cases) {
            boolean compiled = !seen.add(c.workload()) || peer == Peer.GO;
            long full = effort.warmup().toMillis() * c.params().getOrDefault("warmups", 1);
            long warmup = Math.ceilDiv(full, compiled ? COMPILED_WARMUP_DIVISOR : 1);
            jobs.add(new Job(c.workload(), c.params(), warmup, effort.iterations()));
        }
        return jobs;
    }

    Run perform(Peer peer) throws ReflectiveOperationException {
        var run = new Run(params);
        peer.workload(workload).orElseThrow().perform(run);
        return run;
    }
}
