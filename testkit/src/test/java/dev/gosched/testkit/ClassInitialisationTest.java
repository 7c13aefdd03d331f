package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ClassInitialisationTest {
    private static final CountDownLatch INITIALISING = new CountDownLatch(1);
    private static volatile boolean wanted;

    private static final class Slow {
        static {
            INITIALISING.countDown();
            while (!wanted) LockSupport.parkNanos(1_000_000);
            LockSupport.parkNanos(100_000_000);
        }

        static void touch() {}
    }

    @Test
    void noVirtualTimePassesWhileAThreadOutsideInitialisesAClass() throws InterruptedException {
        Thread outside = Thread.ofPlatform().start(() -> Slow.touch());
        INITIALISING.await();

        Simulation.ofSeed(1).run(() -> {
            Thread sleeper = Thread.startVirtualThread(() -> LockSupport.parkNanos(1_000_000_000));
            long start = System.nanoTime();
            wanted = true;
            Slow.touch();
            assertThat(System.nanoTime() - start).isLessThan(1_000_000_000);
            sleeper.join();
        });
        outside.join();
    }
}
