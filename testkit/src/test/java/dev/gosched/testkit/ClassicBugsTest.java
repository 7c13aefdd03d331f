package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClassicBugsTest {
    @ParameterizedTest
    @EnumSource
    void isFoundAndThenReplayedEveryTime(ClassicBug bug) {
        Body program = () -> bug.run(false);
        SimulationFailure found = Failures.of(Simulation.ofSeeds(1000), program);
        assertThat(found.getMessage()).contains(bug.symptoms()).contains("-Dgosched.seed=" + found.seed());
        for (int i = 0; i < 100; i++) {
            SimulationFailure replayed = Failures.of(Simulation.ofSeed(found.seed()), program);
            assertThat(replayed.getMessage()).isEqualTo(found.getMessage());
        }
    }

    @ParameterizedTest
    @EnumSource
    void hidesUnderOtherSeeds(ClassicBug bug) {
        assertThat(IntStream.rangeClosed(1, 1000).anyMatch(seed -> passes(bug, seed)))
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void isGoneOnceRepaired(ClassicBug bug) {
        Simulation.ofSeeds(1000).run(() -> bug.run(true));
    }

    private static boolean passes(ClassicBug bug, int seed) {
        try {
            Simulation.ofSeed(seed).run(() -> bug.run(false));
            return true;
        } catch (SimulationFailure shown) {
            return false;
        }
    }
}
