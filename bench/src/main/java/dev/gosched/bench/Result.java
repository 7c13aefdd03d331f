package dev.gosched.bench;

import dev.gosched.bench.workload.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * What came of one case in one column; also the shape of an entry in the JSON file.
 *
 * @param medians the medians of the forks
 * @param forks the median of each fork's iterations
 */
record Result(
        String name,
        String column,
        Map<String, Integer> params,
        Status status,
        String detail,
        Map<Metric, Double> medians,
        Map<Metric, List<Double>> forks,
        Map<Metric, List<Double>> iterations) {

    /** From best to worst. */
    enum Status {
        MEASURED,
        /** The peer has no such workload. */
        UNSUPPORTED,
        /** The peer is not installed. */
        SKIPPED,
        /** A load that runs once did not end by its deadline. */
        HUNG,
        OUT_OF_MEMORY,
        FAILED
    }

    static Result measured(Case c, Column column, List<Map<Metric, Double>> runs) {
        var iterations = new EnumMap<Metric, List<Double>>(Metric.class);
        for (var run : runs) {
            run.forEach((metric, x) ->
                    iterations.computeIfAbsent(metric, _ -> new ArrayList<>()).add(x));
        }
        var forks = new EnumMap<Metric, List<Double>>(Metric.class);
        iterations.forEach((metric, values) -> forks.put(metric, List.of(median(values))));
        return new Result(c.name(), column.label(), c.params(), Status.MEASURED, "", medians(forks), forks, iterations);
    }

    static Result unmeasured(Case c, Column column, Status status, String detail) {
        return new Result(c.name(), column.label(), c.params(), status, detail, Map.of(), Map.of(), Map.of());
    }

    /** Adds a later fork of the same case. One fork without figures leaves the case without any. */
    Result and(Result later) {
        if (status != Status.MEASURED || later.status != Status.MEASURED) {
            return status.compareTo(later.status) >= 0 ? this : later;
        }
        var all = joined(forks, later.forks);
        return new Result(name, column, params, status, "", medians(all), all, joined(iterations, later.iterations));
    }

    private static Map<Metric, List<Double>> joined(Map<Metric, List<Double>> first, Map<Metric, List<Double>> second) {
        var both = new TreeMap<>(first);
        second.forEach((metric, values) -> both.merge(
                metric, values, (a, b) -> Stream.concat(a.stream(), b.stream()).toList()));
        return both;
    }

    private static Map<Metric, Double> medians(Map<Metric, List<Double>> forks) {
        var medians = new EnumMap<Metric, Double>(Metric.class);
        forks.forEach((metric, values) -> medians.put(metric, median(values)));
        return medians;
    }

    private static double median(List<Double> values) {
        return new Median().evaluate(values.stream().mapToDouble(x -> x).toArray());
    }
}
