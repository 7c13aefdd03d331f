package dev.gosched.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

class GoschedMetricsTest {
    @Test
    void metersFollowTheSchedulerAfterTheBinderIsCollected() {
        var registry = new SimpleMeterRegistry();
        new GoschedMetrics().bindTo(registry);
        System.gc();
        var spawns = registry.get("gosched.spawns").functionCounter();
        var longestLatency =
                registry.get("gosched.latency").tag("quantile", "1").timeGauge();
        double spawnsBefore = spawns.count();
        assertThat(longestLatency.value()).isZero();

        for (int i = 0; i < 5000; i++) Go.async(() -> 1).await();

        assertThat(spawns.count() - spawnsBefore).isEqualTo(5000);
        assertThat(longestLatency.value()).isPositive();
        assertThat(registry.get("gosched.procs").gauge().value()).isEqualTo(Go.maxProcs());
        assertThat(registry.getMeters())
                .map(meter -> meter.measure().iterator().next().getValue())
                .doesNotContain(Double.NaN);
    }
}
