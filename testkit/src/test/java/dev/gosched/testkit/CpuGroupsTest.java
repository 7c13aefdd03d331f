package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.internal.group.Groups;
import dev.gosched.sync.WaitGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A simulation runs code that uses CPU groups, and ignores their weights and limits. */
class CpuGroupsTest {
    @Test
    void aSeedMeansOneInterleavingWhateverTheGroupHasUsed() {
        for (int seed = 1; seed <= 10; seed++) {
            String name = "simulated-" + seed;
            List<Integer> whenNew = orderOfSteps(seed, name);
            Groups.named(name).isHeld = true;
            assertThat(orderOfSteps(seed, name)).hasSize(8).isEqualTo(whenNew);
        }
    }

    private static List<Integer> orderOfSteps(int seed, String name) {
        var order = new CopyOnWriteArrayList<Integer>();
        Simulation.ofSeed(seed).run(() -> {
            var all = new WaitGroup();
            for (int i = 0; i < 4; i++) {
                int id = i;
                all.go(() -> CpuGroup.named(name).setLimit(1e-9).run(() -> {
                    order.add(id);
                    Go.sleep(Duration.ofHours(1));
                    assertThat(Go.cpuTime().isNegative()).isFalse();
                    order.add(id);
                }));
            }
            all.await();
        });
        return order;
    }
}
