package dev.gosched.testkit;

import static dev.gosched.Go.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.sync.Parallel;
import dev.gosched.sync.RateLimiter;
import dev.gosched.sync.WaitGroup;
import dev.gosched.sync.WeightedSemaphore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Bounded waits, the parallel map and the rate limiter take exactly as long as they should. */
@Simulated(seeds = 10)
class TimedApiTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private static void assertTakes(long millis, Runnable code) {
        Instant before = Go.after(Duration.ZERO).receive();
        code.run();
        assertThat(before.until(Go.after(Duration.ZERO).receive())).isEqualTo(Duration.ofMillis(millis));
    }

    private static Context withinASecond() {
        return Context.background().withTimeout(SECOND);
    }

    @Test
    void timeoutsAndDeadlines() {
        Chan<Integer> chan = Chan.unbuffered();
        var count = new WaitGroup();
        count.add(1);
        var permits = new WeightedSemaphore(1);
        permits.acquire(1);
        assertTakes(1_000, () -> assertThat(chan.trySend(1, SECOND)).isFalse());
        assertTakes(1_000, () -> assertThat(chan.tryReceive(SECOND)).isNull());
        assertTakes(1_000, () -> assertThat(count.tryAwait(SECOND)).isFalse());
        assertTakes(1_000, () -> assertThat(permits.tryAcquire(1, SECOND)).isFalse());
        List<Body> waits = List.of(
                () -> chan.receive(withinASecond()),
                () -> count.await(withinASecond()),
                () -> sleep(withinASecond(), Duration.ofDays(1)),
                () -> withinASecond().run(new CountDownLatch(1)::await));
        waits.forEach(wait ->
                assertTakes(1_000, () -> assertThatThrownBy(wait::run).hasCauseInstanceOf(TimeoutException.class)));
    }

    @Test
    void aParallelMapUsesItsWholeLimit() {
        List<Integer> seconds = List.of(3, 1, 1, 1);
        assertTakes(
                3_000,
                () -> assertThat(Parallel.<Integer, Integer>map(Context.background(), seconds, 2, n -> {
                            sleep(Duration.ofSeconds(n));
                            return n;
                        }))
                        .isEqualTo(seconds));
    }

    @Test
    void aLimiterAllowsItsBurstAndThenItsRate() {
        var limiter = new RateLimiter(10, 5);
        assertTakes(0, () -> limiter.acquire(5));
        assertTakes(2_000, () -> {
            var callers = new WaitGroup();
            for (int i = 0; i < 20; i++) callers.go(() -> limiter.acquire(1));
            callers.await();
        });
        sleep(Duration.ofDays(1));
        assertThat(limiter.available()).isEqualTo(5);
        limiter.setBurst(2);
        limiter.setRate(1);
        assertTakes(1_000, () -> {
            limiter.acquire(2);
            limiter.acquire(1);
        });
    }

    @Test
    void aLimiterDoesNotBeginAWaitThatWouldBeTooLong() {
        var limiter = new RateLimiter(1, 2);
        limiter.acquire(2);
        assertTakes(0, () -> {
            assertThat(limiter.tryAcquire(2, SECOND)).isFalse();
            assertThatThrownBy(() -> limiter.acquire(withinASecond(), 2)).hasCauseInstanceOf(TimeoutException.class);
        });
        assertTakes(1_000, () -> assertThat(limiter.tryAcquire(1, SECOND)).isTrue());
    }

    @Test
    void aCancelledReservationReturnsOnlyWhatNoLaterOneCountsOn() {
        var limiter = new RateLimiter(1, 3);
        limiter.reserve(3).cancel(); // its time has come
        var first = limiter.reserve(3);
        var second = limiter.reserve(1);
        assertThat(second.delay()).hasSeconds(4);
        first.cancel();
        first.cancel();
        assertThat(limiter.available()).isEqualTo(-2);
        sleep(SECOND);
        assertThat(second.delay()).hasSeconds(3);
    }
}
