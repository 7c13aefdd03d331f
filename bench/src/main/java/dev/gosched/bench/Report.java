package dev.gosched.bench;

import static java.util.stream.Collectors.joining;

import dev.gosched.bench.workload.Metric;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A suite's results as text: one table per metric, each ratio against the first column. */
record Report(Suite suite, List<Column> columns, List<Result> results) {
    static String contents(Suite suite) {
        String cases = suite.cases().stream().map(Case::name).collect(joining(" "));
        return "%s: %s%n  %s".formatted(suite.name(), suite.caption(), cases);
    }

    static String progress(Case c, Result result) {
        Metric metric = c.shown().getFirst();
        Double median = result.medians().get(metric);
        String outcome =
                median == null ? statusOf(result) + ": " + result.detail() : figure(median) + " " + metric.unit();
        return "%s on %s: %s".formatted(c.name(), result.column(), outcome);
    }

    String render() {
        var text = new StringBuilder("\n== %s: %s\n".formatted(suite.name(), suite.caption()));
        if (columns.size() > 1) {
            String first = columns.getFirst().label();
            text.append(
                    "Medians, with the range of the forks. A ratio divides a figure by that of %s.\n".formatted(first));
        }
        for (Metric metric : Metric.values()) {
            List<Case> cases = suite.cases().stream()
                    .filter(c -> c.shown().contains(metric))
                    .toList();
            if (!cases.isEmpty()) {
                text.append('\n').append(aligned(table(metric, cases)));
            }
        }
        return text.append(headline()).append(againstTheBest()).toString();
    }

    private List<List<String>> table(Metric metric, List<Case> cases) {
        var rows = new ArrayList<List<String>>();
        rows.add(row(metric.title() + ", " + metric.unit(), Column::label, "limit"));
        for (Case c : cases) {
            rows.add(row(c.name(), column -> cell(c, column, metric), verdict(c, metric)));
            String reference = c.reference();
            if (reference != null) {
                Function<Column, Optional<Double>> growth =
                        column -> divide(median(c.name(), column, metric), median(reference, column, metric));
                rows.add(row("  over " + reference, growth.andThen(Report::times), ""));
            }
        }
        // Cases that exist to be compared with each other have no meaningful mean.
        boolean independent = cases.stream().allMatch(c -> c.reference() == null);
        if (metric.isAveraged() && independent && cases.size() > 1 && columns.size() > 1) {
            rows.add(row("geometric mean", column -> mean(cases, column, metric), ""));
        }
        boolean limited = cases.stream().anyMatch(c -> !verdict(c, metric).isEmpty());
        return limited
                ? rows
                : rows.stream().map(row -> row.subList(0, row.size() - 1)).toList();
    }

    private List<String> row(String heading, Function<Column, String> cell, String verdict) {
        var row = new ArrayList<>(List.of(heading));
        columns.stream().map(cell).forEach(row::add);
        row.add(verdict);
        return row;
    }

    /** A case's limit on a metric, and whether gosched keeps it. */
    private String verdict(Case c, Metric metric) {
        return c.limits().stream()
                .filter(limit -> limit.metric() == metric)
                .map(limit -> limit + " " + verdict(c, limit))
                .collect(joining());
    }

    private String verdict(Case c, Limit limit) {
        Column ours = Column.of(Peer.GOSCHED);
        if (result(c.name(), ours)
                .filter(r -> r.status().compareTo(Result.Status.HUNG) >= 0)
                .isPresent()) {
            return "MISSED";
        }
        Optional<Double> value = limit.isRatio()
                ? divide(
                        median(c.name(), suite.columns().get(1), limit.metric()),
                        median(c.name(), suite.columns().getFirst(), limit.metric()))
                : median(c.name(), ours, limit.metric());
        return value.map(x -> limit.admits(x) ? "kept" : "MISSED").orElse("unknown");
    }

    private String range(Case c, Column column, Metric metric) {
        List<Double> forks = result(c.name(), column).orElseThrow().forks().getOrDefault(metric, List.of());
        return forks.size() < 2
                ? ""
                : " [%s-%s]".formatted(figure(Collections.min(forks)), figure(Collections.max(forks)));
    }

    private String cell(Case c, Column column, Metric metric) {
        Optional<Double> median = median(c.name(), column, metric);
        if (median.isEmpty()) {
            return result(c.name(), column).map(Report::statusOf).orElse("-");
        }
        String ratio = metric.isCompared() ? times(ratio(c, column, metric)) : "";
        return figure(median.get()) + range(c, column, metric) + (ratio.isEmpty() ? "" : " (" + ratio + ")");
    }

    private String mean(List<Case> cases, Column column, Metric metric) {
        List<Double> ratios = ratios(cases, column, metric);
        boolean partial = !ratios.isEmpty() && ratios.size() < cases.size();
        return (partial ? "of " + ratios.size() + ": " : "") + times(geometricMean(ratios));
    }

    private String headline() {
        Column go = Column.of(Peer.GO);
        List<Double> ratios = ratios(Catalog.HEADLINE, go, Metric.TIME);
        if (!suite.cases().containsAll(Catalog.HEADLINE) || ratios.size() < Catalog.HEADLINE.size()) {
            return "";
        }
        return "\nHeadline: gosched runs at %s the speed of Go, as the geometric mean of %d cases.\n"
                .formatted(times(geometricMean(ratios)), ratios.size());
    }

    /** With more than one rival, the speed against whichever of them is fastest in each case. */
    private String againstTheBest() {
        List<Column> rivals =
                columns.stream().filter(column -> column.peer() != Peer.GOSCHED).toList();
        if (rivals.size() < 2 || !columns.getFirst().equals(Column.of(Peer.GOSCHED))) {
            return "";
        }
        List<Double> ratios = suite.cases().stream()
                .filter(c -> c.shown().contains(Metric.TIME))
                .flatMap(c ->
                        rivals.stream()
                                .flatMap(rival -> ratio(c, rival, Metric.TIME).stream())
                                .min(Double::compare)
                                .stream())
                .toList();
        return ratios.isEmpty()
                ? ""
                : "Against the fastest other peer of each case: %s, as the geometric mean of %d cases.\n"
                        .formatted(times(geometricMean(ratios)), ratios.size());
    }

    private List<Double> ratios(List<Case> cases, Column column, Metric metric) {
        return cases.stream().flatMap(c -> ratio(c, column, metric).stream()).toList();
    }

    private Optional<Double> ratio(Case c, Column column, Metric metric) {
        return columns.indexOf(column) < 1
                ? Optional.empty()
                : divide(median(c.name(), column, metric), median(c.name(), columns.getFirst(), metric));
    }

    private Optional<Double> median(String name, Column column, Metric metric) {
        return result(name, column).map(result -> result.medians().get(metric));
    }

    private Optional<Result> result(String name, Column column) {
        return results.stream()
                .filter(result -> result.name().equals(name) && result.column().equals(column.label()))
                .findFirst();
    }

    private static Optional<Double> divide(Optional<Double> dividend, Optional<Double> divisor) {
        return dividend.flatMap(x -> divisor.filter(y -> y > 0).map(y -> x / y));
    }

    private static Optional<Double> geometricMean(List<Double> ratios) {
        var meanLog = ratios.stream().mapToDouble(Math::log).average();
        return meanLog.stream().map(Math::exp).boxed().findFirst();
    }

    private static String statusOf(Result result) {
        return switch (result.status()) {
            case MEASURED, UNSUPPORTED -> "-";
            case SKIPPED -> "skipped";
            case HUNG -> "HUNG";
            case OUT_OF_MEMORY -> "OUT OF MEMORY";
            case FAILED -> "FAILED";
        };
    }

    private static String times(Optional<Double> ratio) {
        return ratio.map(x -> String.format(Locale.ROOT, "%.2fx", x)).orElse("");
    }

    /** Three significant digits, but every digit before the point and at most three after it. */
    static String figure(double value) {
        if (Math.abs(value) >= 100) {
            return Long.toString(Math.round(value));
        }
        BigDecimal thousandths = BigDecimal.valueOf(Math.round(value * 1_000), 3);
        return thousandths.round(new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    private static String aligned(List<List<String>> rows) {
        String format = IntStream.range(0, rows.getFirst().size())
                .mapToObj(i -> (i == 0 ? "%-" : "%") + widthOf(rows, i) + "s")
                .collect(joining("   ", "", "\n"));
        return rows.stream().map(row -> format.formatted(row.toArray())).collect(joining());
    }

    private static int widthOf(List<List<String>> rows, int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
