package dev.gosched.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.bench.workload.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Column GOSCHED = Column.of(Peer.GOSCHED);
    private static final Column GO = Column.of(Peer.GO);

    private final List<Result> results = new ArrayList<>();

    @Test
    void theHeadlineIsTheGeometricMeanOfGosMediansOverOurs() {
        for (int i = 0; i < Catalog.HEADLINE.size(); i++) {
            add(Catalog.HEADLINE.get(i), GOSCHED, 9_000, 100, 1);
            add(Catalog.HEADLINE.get(i), GO, i % 2 == 0 ? 800 : 50);
        }
        assertThat(render(Catalog.HEADLINE))
                .containsPattern("spawn +100 +800 \\(8.00x\\)")
                .containsPattern("geometric mean +2.00x")
                .contains("gosched runs at 2.00x the speed of Go");
    }

    @Test
    void aMissingCaseWithholdsTheHeadlineAndMarksTheMean() {
        for (Case c : Catalog.HEADLINE.subList(0, 9)) {
            add(c, GOSCHED, 100);
            add(c, GO, 300);
        }
        assertThat(render(Catalog.HEADLINE)).contains("of 9: 3.00x").doesNotContain("Headline");
    }

    @Test
    void aCaseIsDividedByItsReferenceWithinEachColumn() {
        Case two = Case.of("two", "fanOut");
        Case one = Case.of("one", "fanOut").dividedBy("two");
        add(two, GOSCHED, 10);
        add(one, GOSCHED, 19);
        assertThat(render(List.of(two, one))).containsPattern("over two +1.90x");
    }

    @Test
    void theChartHasABarForEachCaseThatBothRan() {
        add(Catalog.HEADLINE.get(0), GOSCHED, 100);
        add(Catalog.HEADLINE.get(0), GO, 400);
        add(Catalog.HEADLINE.get(1), GOSCHED, 100);
        assertThat(Chart.of(results)).contains(">spawn<", ">4.00<").doesNotContain("skynet");
    }

    @Test
    void aFigureIsTheMedianOfTheForksMediansWithTheirRange() {
        Case c = Case.of("one", "fanOut");
        results.add(fork(c, GOSCHED, 1, 10, 11).and(fork(c, GOSCHED, 40)).and(fork(c, GOSCHED, 20, 20, 900)));
        assertThat(render(List.of(c))).containsPattern("one +20 \\[10-40]");
    }

    @Test
    void aLimitIsKeptOrMissedAndOneHungForkMissesIt() {
        Limit limit = Limit.atLeast(Metric.TIME, 0.95).times();
        List<Case> cases = Stream.of("fast", "slow", "hung", "alone")
                .map(name -> Case.of(name, "fanOut").limitedBy(limit))
                .toList();
        add(cases.get(0), GOSCHED, 100);
        add(cases.get(1), GOSCHED, 110);
        results.add(
                fork(cases.get(2), GOSCHED, 1).and(Result.unmeasured(cases.get(2), GOSCHED, Result.Status.HUNG, "")));
        add(cases.get(3), GOSCHED, 100);
        cases.subList(0, 3).forEach(c -> add(c, GO, 100));
        assertThat(render(cases))
                .containsPattern("fast .* >= 0.95x kept")
                .containsPattern("slow .* >= 0.95x MISSED")
                .containsPattern("hung +HUNG .* MISSED")
                .containsPattern("alone .* unknown");
    }

    @Test
    void theFastestRivalIsChosenForEachCase() {
        List<Case> cases = Catalog.HEADLINE.subList(0, 2);
        List<Column> columns = Column.plain(Peer.GOSCHED, Peer.GO, Peer.JDK);
        double[][] times = {{100, 200, 900}, {100, 5_000, 800}};
        for (int row = 0; row < cases.size(); row++) {
            for (int column = 0; column < columns.size(); column++) {
                add(cases.get(row), columns.get(column), times[row][column]);
            }
        }
        assertThat(new Report(new Suite("suite", "caption", columns, cases), columns, results).render())
                .contains("fastest other peer of each case: 4.00x");
    }

    private void add(Case c, Column column, double... times) {
        results.add(fork(c, column, times));
    }

    private static Result fork(Case c, Column column, double... times) {
        var runs = DoubleStream.of(times)
                .mapToObj(time -> Map.of(Metric.TIME, time))
                .toList();
        return Result.measured(c, column, runs);
    }

    private String render(List<Case> cases) {
        List<Column> columns = List.of(GOSCHED, GO);
        return new Report(new Suite("suite", "caption", columns, cases), columns, results).render();
    }
}
