package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.testkit.engine.EngineTestKit;

class SimulatedTest {
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static final List<String> EVENTS = new ArrayList<>();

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

    @Test
    void eachSeedHasItsOwnInstancesAndRunsTheirLifeCycle() {
        EVENTS.clear();
        assertThat(execute(Fresh.Inner.class, "changesItsFields").getThrowable())
                .isEmpty();
        assertThat(String.join(" ", EVENTS))
                .isEqualTo("before1 intercepted1 test1 after1 before2 intercepted2 test2 after2");
    }

    @Test
    void aTearDownThatWaitsForEverDoesNotHideTheFailure() {
        assertThat(execute(StuckTearDown.class, "failing").getThrowable().orElseThrow())
                .hasMessageStartingWith("seed 1: java.lang.IllegalStateException: the real cause");
    }

    @Test
    void aTestFactoryIsRefused() {
        assertThat(EngineTestKit.engine("junit-jupiter")
                        .selectors(selectMethod(Samples.class, "factory"))
                        .execute()
                        .containerEvents()
                        .failed()
                        .stream()
                        .map(event -> event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .orElseThrow()))
                .singleElement(THROWABLE)
                .hasMessageContaining("cannot run the @TestFactory factory");
    }

    @Test
    void noFrameOfTheHarnessIsShown() {
        assertThat(failureOf("failing").getCause().getStackTrace())
                .extracting(StackTraceElement::getMethodName)
                .containsExactly("failing");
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
        return execute(Samples.class, method);
    }

    private static TestExecutionResult execute(Class<?> type, String method) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(type, method))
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

        @TestFactory
        List<DynamicTest> factory() {
            return List.of(DynamicTest.dynamicTest("one", RUNS::incrementAndGet));
        }
    }

    @Simulated(seeds = 2)
    static class Fresh {
        final List<String> items = new ArrayList<>();
        final ExecutorService pool = Executors.newFixedThreadPool(1);

        @TempDir
        Path injected;

        @BeforeEach
        void setUp(TestInfo resolved) {
            items.add(resolved.getDisplayName());
            EVENTS.add("before" + Simulation.seed());
        }

        @AfterEach
        void tearDown() {
            pool.close();
            EVENTS.add("after" + Simulation.seed());
        }

        @Nested
        class Inner {
            int runs;

            @Test
            @ExtendWith(Noting.class)
            void changesItsFields() throws Exception {
                assertThat(++runs).isOne();
                assertThat(items).containsExactly("changesItsFields()");
                assertThat(injected).isDirectory();
                EVENTS.add(pool.submit(() -> "test" + Simulation.seed()).get());
            }
        }
    }

    static class Noting implements InvocationInterceptor {
        @Override
        public void interceptTestMethod(
                Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            EVENTS.add("intercepted" + Simulation.seed());
            invocation.proceed();
        }
    }

    static class StuckTearDown {
        @AfterEach
        void tearDown() throws InterruptedException {
            new CountDownLatch(1).await();
        }

        @Test
        @Simulated
        void failing() {
            throw new IllegalStateException("the real cause");
        }
    }
}
