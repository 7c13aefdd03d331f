package dev.gosched.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.bench.workload.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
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

    private void add(Case c, Column column, double... times) {
        var runs = DoubleStream.of(times)
                .mapToObj(time -> Map.of(Metric.TIME, time))
                .toList();
        results.add(Result.measured(c, column, runs));
    }

    private String render(List<Case> cases) {
        List<Column> columns = List.of(GOSCHED, GO);
        return new Report(new Suite("suite", "caption", columns, cases), columns, results).render();
    }
}
