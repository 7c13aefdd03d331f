package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.testkit.engine.EngineTestKit;

class SimulatedTest {
    private static final AtomicInteger RUNS = new AtomicInteger();

    @AfterEach
    void clearProperties() {
        System.clearProperty("gosched.seed");
        System.clearProperty("gosched.seeds");
    }

    @Test
    void theNearestAnnotationSetsTheNumberOfSeeds() {
        assertThat(runsOf("byItsClass")).isEqualTo(3);
        assertThat(runsOf("byItself")).isEqualTo(5);
    }

    @Test
    void aPropertyOverridesTheNumberOfSeeds() {
        System.setProperty("gosched.seeds", " 8 ");
        assertThat(runsOf("byItself")).isEqualTo(8);
    }

    @Test
    void aFailureNamesTheSeedThatThePropertyOrTheAnnotationGave() {
        assertThat(failureOf("failing")).hasMessageContaining("-Dgosched.seed=1");
        assertThat(failureOf("replaying")).hasMessageContaining("-Dgosched.seed=42");
        System.setProperty("gosched.seed", "77");
        assertThat(failureOf("failing")).hasMessageContaining("-Dgosched.seed=77");
        assertThat(runsOf("byItself")).isEqualTo(1);
    }

    @Test
    void aBadPropertyIsNamed() {
        System.setProperty("gosched.seed", "seven");
        assertThat(failureOf("byItself")).hasMessageContainingAll("gosched.seed", "seven");
    }

    @Test
    void anUnmetAssumptionAbortsTheTest() {
        assertThat(execute("assuming").getStatus()).isEqualTo(Status.ABORTED);
    }

    private static int runsOf(String method) {
        RUNS.set(0);
        assertThat(execute(method).getStatus()).isEqualTo(Status.SUCCESSFUL);
        return RUNS.get();
    }

    private static Throwable failureOf(String method) {
        return execute(method).getThrowable().orElseThrow();
    }

    private static TestExecutionResult execute(String method) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(Samples.class, method))
                .execute()
                .testEvents()
                .finished()
                .list()
                .getFirst()
                .getRequiredPayload(TestExecutionResult.class);
    }

    /** Run only by the tests above, since the build leaves nested classes out. */
    @Simulated(seeds = 3)
    static class Samples {
        @Test
        void byItsClass() {
            RUNS.incrementAndGet();
        }

        @Test
        @Simulated(seeds = 5)
        void byItself() {
            RUNS.incrementAndGet();
        }

        @Test
        void failing() {
            throw new AssertionError();
        }

        @Test
        @Simulated(seed = 42)
        void replaying() {
            throw new AssertionError();
        }

        @Test
        void assuming() {
            abort();
        }
    }
}
