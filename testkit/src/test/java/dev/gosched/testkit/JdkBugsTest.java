package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import dev.gosched.testkit.jdk.JdkBug;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JdkBugsTest {
    private static final Simulation SEARCH = Simulation.ofSeeds(300);

    @ParameterizedTest
    @EnumSource
    void isFoundAndThenReplayedEveryTime(JdkBug bug) {
        Body program = () -> bug.run(false);
        SimulationFailure found = Failures.of(SEARCH, program);
        assertThat(found).hasMessageContainingAll(bug.symptom(), "To replay it: -Dgosched.seed=" + found.seed());
        for (int i = 0; i < 100; i++) {
            SimulationFailure replayed = Failures.of(Simulation.ofSeed(found.seed()), program);
            assertThat(Failures.stepsOf(replayed)).isEqualTo(Failures.stepsOf(found));
        }
    }

    @ParameterizedTest
    @EnumSource
    void isGoneOnceRepaired(JdkBug bug) {
        SEARCH.run(() -> bug.run(true));
    }
}
