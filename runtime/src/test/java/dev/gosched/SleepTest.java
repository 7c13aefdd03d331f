package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class SleepTest {
    @OnProcs
    void manySleepersAllWakeAndNoneEarly() {
        Go.run(() -> {
            var group = new WaitGroup();
            for (int i = 0; i < 2000; i++) {
                long nanos = i * 7919L % 5_000_000;
                group.go(() -> {
                    long start = System.nanoTime();
                    sleep(Duration.ofNanos(nanos));
                    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(nanos);
                });
            }
            group.await();
        });
    }

    @OnProcs
    void aShortSleepIsNotHeldUpByALongOneThatBeganFirst() {
        Task<Void> sleeper = Await.parkedBody(() -> sleep(Duration.ofSeconds(Long.MAX_VALUE)));
        Task<Void> another = Await.parkedBody(() -> sleep(Duration.ofHours(1)));
        ThreadKind.GOROUTINE.start(() -> sleep(Duration.ofMillis(1))).join();
        assertThat(sleeper.cancel()).as("the longest sleep has not ended").isTrue();
        assertThat(another.cancel()).isTrue();
    }

    @Test
    void aSleepThatIsNotPositiveDoesNotEvenYield() {
        new OwnScheduler(1).run(() -> {
            var ran = new AtomicBoolean();
            go(() -> ran.set(true));
            sleep(Duration.ZERO);
            sleep(Duration.ofSeconds(Long.MIN_VALUE));
            assertThat(ran).isFalse();
        });
    }

    @Test
    void anotherPRunsTheTimersOfABusyOne() {
        new OwnScheduler(2).run(() -> {
            var fired = new AtomicBoolean();
            Go.afterFunc(Duration.ofMillis(1), () -> fired.set(true));
            Await.busilyUntil("the timer has fired", fired::get);
        });
    }

    @OnProcs
    void afterDeliversOneValueAndNoMore() {
        Go.run(() -> {
            ReceiveChan<Instant> timeout = after(Duration.ofMillis(1));
            assertThat(select(after(Duration.ofHours(1)).onReceive(), timeout.onReceive()))
                    .isOne();
            assertThat(timeout.tryReceive()).isNull();
        });
    }
}
