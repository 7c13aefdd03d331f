package dev.gosched.bench;

import dev.gosched.bench.workload.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** What came of one case in one column; also the shape of an entry in the JSON file. */
record Result(
        String name,
        String column,
        Map<String, Integer> params,
        Status status,
        String detail,
        Map<Metric, Double> medians,
        Map<Metric, List<Double>> iterations) {

    enum Status {
        MEASURED,
        /** The peer has no such workload. */
        UNSUPPORTED,
        /** The peer is not installed. */
        SKIPPED,
        FAILED
    }

    static Result measured(Case c, Column column, List<Map<Metric, Double>> runs) {
        var iterations = new EnumMap<Metric, List<Double>>(Metric.class);
        for (var run : runs) {
            run.forEach((metric, x) ->
                    iterations.computeIfAbsent(metric, _ -> new ArrayList<>()).add(x));
        }
        var medians = new EnumMap<Metric, Double>(Metric.class);
        iterations.forEach((metric, values) -> medians.put(metric, median(values)));
        return new Result(c.name(), column.label(), c.params(), Status.MEASURED, "", medians, iterations);
    }

    static Result unmeasured(Case c, Column column, Status status, String detail) {
        return new Result(c.name(), column.label(), c.params(), status, detail, Map.of(), Map.of());
    }

    private static double median(List<Double> values) {
        return new Median().evaluate(values.stream().mapToDouble(x -> x).toArray());
    }
}
