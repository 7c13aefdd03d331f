package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.OwnScheduler;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final CountDownLatch INITIALISING = new CountDownLatch(1);
    private static final AtomicReference<Thread> WAITER = new AtomicReference<>();
    private static final AtomicBoolean UNMOUNTED = new AtomicBoolean();

    /** Its initialiser watches a goroutine that waits for it. A thread that waits in place stays runnable. */
    private static final class Slow {
        static {
            INITIALISING.countDown();
            while (WAITER.get() == null) Thread.onSpinWait();
            for (int looks = 0; looks < 100; looks++) {
                if (WAITER.get().getState() != Thread.State.RUNNABLE) UNMOUNTED.set(true);
                LockSupport.parkNanos(1_000_000);
            }
        }

        static void touch() {}
    }

    @Test
    void aGoroutineInsideItKeepsItsThreadWhileAnotherInitialisesAClass() throws InterruptedException {
        Thread initialiser = Thread.ofPlatform().start(() -> Slow.touch());
        INITIALISING.await();

        new OwnScheduler(1).run(() -> {
            try (Machine.Entry _ = Machine.enter()) {
                WAITER.set(Thread.currentThread());
                Slow.touch();
            }
        });

        initialiser.join();
        assertThat(UNMOUNTED).isFalse();
    }
}
