package dev.gosched.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class GoschedMetricsTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

    @AfterEach
    void closeRegistry() {
        registry.close();
    }

    @Test
    void metersFollowTheSchedulerAfterACollection() throws InterruptedException {
        new GoschedMetrics().bindTo(registry);
        System.gc();
        var spawns = registry.get("gosched.spawns").functionCounter();
        var latency = registry.get("gosched.latency").timer();
        double spawnsBefore = spawns.count();

        for (int i = 0; i < 5000; i++) Go.async(() -> 1).await();

        assertThat(spawns.count() - spawnsBefore).isEqualTo(5000);
        while (latency.count() == 0) Thread.sleep(10);
        assertThat(latency.takeSnapshot().histogramCounts()).hasSize(13);
        assertThat(registry.get("gosched.procs").gauge().value()).isEqualTo(Go.maxProcs());
        assertThat(registry.getMeters())
                .filteredOn(meter -> meter.getId().getTag("group") == null)
                .map(meter -> meter.measure().iterator().next().getValue())
                .doesNotContain(Double.NaN);
        assertThat(registry.getMeters()).allMatch(meter -> meter.getId().getTag("quantile") == null);
    }

    @Test
    void aGroupThatIsMadeLaterGetsItsMeters() throws InterruptedException {
        new GoschedMetrics().bindTo(registry);
        CpuGroup group = CpuGroup.named("late").setWeight(7).setLimit(1.5);
        while (group.cpuTime().isZero()) group.run(() -> {});

        while (registry.find("gosched.group.limit").gauge() == null) Thread.sleep(10);

        Gauge limit = registry.get("gosched.group.limit").tag("group", "late").gauge();
        assertThat(limit.value()).isEqualTo(1.5);
        assertThat(registry.get("gosched.group.weight")
                        .tag("group", "late")
                        .gauge()
                        .value())
                .isEqualTo(7);
        assertThat(registry.get("gosched.group.cpu")
                        .tag("group", "late")
                        .functionCounter()
                        .count())
                .isEqualTo(group.cpuTime().toNanos() / 1e9);
        group.setLimit(Double.POSITIVE_INFINITY);
        assertThat(limit.value()).isNaN();
    }

    @Test
    void closingEndsTheThread() throws InterruptedException {
        List<Thread> threads;
        try (var metrics = new GoschedMetrics()) {
            metrics.bindTo(registry);
            threads = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals("gosched-metrics"))
                    .toList();
        }
        assertThat(threads).isNotEmpty();
        for (Thread thread : threads) thread.join();
    }
}
