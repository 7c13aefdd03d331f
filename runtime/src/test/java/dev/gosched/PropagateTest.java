package dev.gosched;

import static dev.gosched.Go.afterFunc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.ChildJvm;
import dev.gosched.testing.Uncaught;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** An operator stays registered for good, so each test has its own JVM. */
class PropagateTest {
    @Test
    void theMdcReachesEveryWayOfStartingAGoroutineAndNoLaterOne() {
        assertThat(ChildJvm.of(CarriesMdc.class).run().succeeded().lines())
                .containsExactly(
                        "unregistered null",
                        "go 42",
                        "goDetached 42",
                        "run 42",
                        "async 42",
                        "afterFunc 42",
                        "afterDone 42",
                        "WaitGroup 42",
                        "ErrGroup 42",
                        "executor 42",
                        "cleared null");
    }

    @Test
    void anOperatorThatFailsLeavesNobodyWaiting() {
        assertThat(ChildJvm.of(FailsFirst.class).run().succeeded().lines())
                .containsExactly("WaitGroup broken", "ErrGroup.go broken", "ErrGroup.async broken", "executor ran");
    }

    static final class CarriesMdc {
        private static final Chan<String> seen = Chan.buffered(1);

        public static void main(String[] args) {
            MDC.put("request", "42");
            show("unregistered", Go::go);
            Go.propagate(body -> {
                Map<String, String> captured = MDC.getCopyOfContextMap();
                return () -> {
                    if (captured != null) MDC.setContextMap(captured);
                    body.run();
                };
            });
            show("go", Go::go);
            show("goDetached", Go::goDetached);
            show("run", Go::run);
            show("async", _ -> Go.async(CarriesMdc::report));
            show("afterFunc", body -> afterFunc(Duration.ZERO, body));
            show("afterDone", Context.background().withTimeout(Duration.ofMillis(1))::afterDone);
            show("WaitGroup", new WaitGroup()::go);
            show("ErrGroup", new ErrGroup()::go);
            show("executor", _ -> Go.newExecutor().execute(CarriesMdc::report));
            MDC.clear();
            show("cleared", Go::go);
        }

        private static boolean report() {
            return seen.trySend(String.valueOf(MDC.get("request")));
        }

        private static void show(String name, Consumer<Body> starter) {
            starter.accept(CarriesMdc::report);
            System.out.println(name + " " + seen.receive());
        }
    }

    static final class FailsFirst {
        public static void main(String[] args) throws Exception {
            Go.propagate(_ -> () -> {
                throw new IllegalStateException("broken");
            });
            try (var uncaught = Uncaught.capture()) {
                var waited = new WaitGroup();
                waited.go(() -> {});
                waited.await();
                System.out.println("WaitGroup " + uncaught.next().getMessage());

                var bodies = new ErrGroup();
                bodies.go(() -> {});
                System.out.println(
                        "ErrGroup.go " + catchThrowable(bodies::await).getMessage());

                var tasks = new ErrGroup();
                tasks.async(() -> 1);
                System.out.println(
                        "ErrGroup.async " + catchThrowable(tasks::await).getMessage());

                System.out.println(
                        "executor " + Go.newExecutor().submit(() -> "ran").get());
                uncaught.next();
            }
        }
    }
}
