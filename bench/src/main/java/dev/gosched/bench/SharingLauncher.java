package dev.gosched.bench;

import dev.gosched.bench.Result.Status;
import dev.gosched.bench.workload.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Measures several cases, one after another, in one process. */
interface SharingLauncher extends Launcher {
    boolean supports(Case c, Column column) throws IOException;

    /** Returns the figures of every iteration of every case, in order. */
    List<Map<Metric, Double>> run(List<Case> cases, Column column) throws IOException;

    @Override
    default Result measure(Case c, Column column) {
        return measure(List.of(c), column).getFirst();
    }

    @Override
    default List<Result> measure(List<Case> cases, Column column) {
        var results = new ArrayList<Result>();
        var supported = new ArrayList<Case>();
        try {
            for (Case c : cases) {
                if (supports(c, column)) {
                    supported.add(c);
                } else {
                    results.add(Result.unmeasured(c, column, Status.UNSUPPORTED, ""));
                }
            }
            List<Map<Metric, Double>> runs = supported.isEmpty() ? List.of() : run(supported, column);
            for (int i = 0; i < supported.size(); i++) {
                int each = runs.size() / supported.size();
                results.add(Result.measured(supported.get(i), column, runs.subList(i * each, (i + 1) * each)));
            }
            return results;
        } catch (IOException e) {
            String detail = cases.size() > 1 ? "in a shared process; --isolate finds the case: " + e : e.toString();
            return cases.stream()
                    .map(c -> Result.unmeasured(c, column, Status.FAILED, detail))
                    .toList();
        }
    }
}
