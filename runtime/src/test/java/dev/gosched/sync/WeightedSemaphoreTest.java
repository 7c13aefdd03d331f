package dev.gosched.sync;

import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.gosched.Context;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WeightedSemaphoreTest {
    private final WeightedSemaphore semaphore = new WeightedSemaphore(10);
    private final Context.Cancellable ctx = Context.background().withCancel();

    @ParameterizedTest
    @EnumSource
    void aLargeRequestInFrontHoldsUpSmallerOnes(ThreadKind kind) {
        semaphore.acquire(5);
        var large = kind.startParked(() -> semaphore.acquire(10));
        var small = List.of(kind.startParked(() -> semaphore.acquire(1)), kind.startParked(() -> semaphore.acquire(2)));
        assertThat(semaphore.tryAcquire(1)).isFalse();

        semaphore.release(5);
        large.join();
        assertThat(small).noneMatch(ThreadKind.Started::isDone);
        semaphore.release(10);

        small.forEach(ThreadKind.Started::join);
        assertFree(7);
    }

    @Test
    void aFinishedContextFailsEvenWithPermitsFree() {
        ctx.cancel();

        assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> semaphore.acquire(ctx, 1));
        assertFree(10);
    }

    @ParameterizedTest
    @EnumSource
    void aFrontWaiterThatLeavesLetsItsFollowersIn(ThreadKind kind) {
        semaphore.acquire(5);
        var cause = new IOException();
        var cancelled = kind.startParked(() -> semaphore.acquire(ctx, 10));
        var first = kind.startParked(() -> semaphore.acquire(1));
        var interrupted = kind.startParked(() -> semaphore.acquire(10));
        var second = kind.startParked(() -> semaphore.acquire(1));

        ctx.cancel(cause);
        assertThatExceptionOfType(CancellationException.class)
                .isThrownBy(cancelled::join)
                .withCause(cause);
        first.join();
        interrupted.thread().interrupt();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(interrupted::join);
        second.join();

        assertFree(3);
    }

    @OnProcs
    void permitsAreNeitherLostNorOverdrawnWhenTimeoutsRaceGrants() {
        var held = new AtomicInteger();
        ThreadKind.runMixed(9, id -> () -> {
            var random = new Random(id);
            for (int i = 0; i < 1_500; i++) {
                int permits = random.nextInt(11);
                try (var timed = ctx.withTimeout(Duration.ofNanos(random.nextInt(100_000)))) {
                    semaphore.acquire(id < 3 ? ctx : timed, permits);
                } catch (CancellationException timedOut) {
                    continue;
                }
                int total = held.addAndGet(permits);
                yieldNow();
                held.addAndGet(-permits);
                semaphore.release(permits);
                assertThat(total).isLessThanOrEqualTo(10);
            }
        });
        assertFree(10);
    }

    @Test
    void misuseIsRefusedAndChangesNothing() {
        semaphore.acquire(1);

        assertThatIllegalStateException().isThrownBy(() -> semaphore.release(2));
        assertThatIllegalArgumentException().isThrownBy(() -> semaphore.release(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> semaphore.acquire(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> semaphore.acquire(11));
        assertFree(9);
    }

    private void assertFree(int permits) {
        assertThat(semaphore.tryAcquire(permits + 1)).isFalse();
        assertThat(semaphore.tryAcquire(permits)).isTrue();
    }
}
