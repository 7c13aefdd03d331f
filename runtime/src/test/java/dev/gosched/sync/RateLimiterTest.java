package dev.gosched.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.gosched.Context;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** On the real clock. The test kit's tests check the exact times. */
class RateLimiterTest {
    @Test
    void threadsOfEveryKindShareOneRate() {
        long start = System.nanoTime();
        var limiter = new RateLimiter(10_000, 10);
        ThreadKind.runMixed(4, _ -> () -> {
            for (int i = 0; i < 100; i++) limiter.acquire(1);
        });
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(38));
    }

    @ParameterizedTest
    @EnumSource
    void aWaitThatEndsEarlyGivesItsPermitsBack(ThreadKind kind) {
        var limiter = new RateLimiter(1e-6, 2);
        var ctx = Context.background().withCancel();
        limiter.acquire(1);

        var interrupted = kind.startParked(() -> limiter.acquire(2));
        interrupted.thread().interrupt();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(interrupted::join);
        var cancelled = kind.startParked(() -> limiter.acquire(ctx, 2));
        ctx.cancel();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(cancelled::join);

        assertThat(limiter.tryAcquire(1)).isTrue();
        assertThat(limiter.tryAcquire(1)).isFalse();
    }

    @Test
    void theExtremeRatesAllowEverythingOrOnlyTheBurst() {
        new RateLimiter(Double.POSITIVE_INFINITY, 0).acquire(Long.MAX_VALUE);
        var once = new RateLimiter(0, 1);
        once.acquire(1);
        once.acquire(0);
        assertThat(once.tryAcquire(1, Duration.ofDays(1))).isFalse();
        assertThatIllegalStateException().isThrownBy(() -> once.acquire(1));
    }

    @Test
    void badNumbersAreRefused() {
        var limiter = new RateLimiter(1, 1);
        assertThatIllegalArgumentException().isThrownBy(() -> new RateLimiter(Double.NaN, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.setRate(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.setBurst(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.tryAcquire(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.acquire(2));
        assertThat(limiter.tryAcquire(2)).isFalse();
        assertThat(limiter.available()).isOne();
    }
}
