package dev.gosched.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.Await;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private static final int LATE_ATTEMPT = 100;

    @Test
    void aPauseLeavesThePermitForTheNextPark() {
        LockSupport.unpark(Thread.currentThread());
        for (int attempts = 0; attempts < 100; attempts++) Backoff.pause(attempts);
        LockSupport.park(); // would never return without it
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aLongWaitSleepsAndKeepsAnInterrupt() throws InterruptedException {
        var sawInterrupt = new AtomicBoolean();
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            while (!Thread.currentThread().isInterrupted()) Backoff.pause(LATE_ATTEMPT);
            Backoff.pause(LATE_ATTEMPT);
            sawInterrupt.set(Thread.interrupted());
        });
        Await.until("it sleeps", () -> waiter.getState() == Thread.State.TIMED_WAITING);
        waiter.interrupt();
        waiter.join();
        assertThat(sawInterrupt).isTrue();
    }
}
