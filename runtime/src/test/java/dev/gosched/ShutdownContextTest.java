package dev.gosched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.ChildJvm;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ShutdownContextTest {
    @Test
    void theJvmWaitsForTheProgramToFinishAndPrintItsFailure() {
        ChildJvm.Result result = ChildJvm.of(Drains.class).run();

        assertThat(result.out()).contains("drained after the JVM is shutting down");
        assertThat(result.err()).contains("the last flush failed");
    }

    @Test
    void aProgramThatNeverClosesTheContextEndsWithTheGrace() {
        assertThat(ChildJvm.of(ExitsInside.class).run().status()).isEqualTo(3);
    }

    static final class Drains {
        public static void main(String[] args) {
            try (var ctx = Context.onShutdown(Duration.ofHours(1))) {
                Go.go(() -> System.exit(0));
                Go.select(ctx.onDone());
                Go.sleep(Duration.ofMillis(50));
                System.out.println("drained after " + ctx.cause().getMessage());
                throw new IllegalStateException("the last flush failed");
            }
        }
    }

    static final class ExitsInside {
        public static void main(String[] args) {
            Context.onShutdown(Duration.ofHours(1)).close();
            try (var _ = Context.onShutdown(Duration.ofMillis(10))) {
                System.exit(3);
            }
        }
    }
}
