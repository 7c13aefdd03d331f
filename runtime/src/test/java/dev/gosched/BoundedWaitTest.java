package dev.gosched;

import static dev.gosched.Go.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.WaitGroup;
import dev.gosched.sync.WeightedSemaphore;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every wait can be bounded by a context or a timeout, and has then had no effect. */
class BoundedWaitTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Chan<Integer> empty = Chan.unbuffered();
    private final Chan<Integer> full = Chan.unbuffered();
    private final CompletableFuture<Integer> outcome = new CompletableFuture<>();
    private final Task<Integer> task = Task.from(outcome);
    private final WaitGroup count = new WaitGroup();
    private final ErrGroup group = new ErrGroup();
    private final WeightedSemaphore permits = new WeightedSemaphore(1);

    private final List<Consumer<Context>> underContext = List.of(
            ctx -> full.send(ctx, 1),
            ctx -> assertThat(empty.receive(ctx)).isEqualTo(2),
            ctx -> assertThat(task.await(ctx)).isEqualTo(3),
            count::await,
            group::await);

    private final List<Predicate<Duration>> underTimeout = List.of(
            limit -> full.trySend(1, limit),
            limit -> empty.tryReceive(limit) != null,
            task::tryAwait,
            count::tryAwait,
            group::tryAwait,
            limit -> permits.tryAcquire(1, limit));

    BoundedWaitTest() {
        count.add(1);
        group.go(outcome::get);
        permits.acquire(1);
    }

    private void release() {
        assertThat(full.receive()).isEqualTo(1);
        empty.send(2);
        outcome.complete(3);
        count.done();
        permits.release(1);
    }

    private void assertNobodyWaitsOnTheChannels() {
        assertThat(full.tryReceive()).isNull();
        assertThat(empty.trySend(1)).isFalse();
        outcome.complete(3);
        group.await();
    }

    @ParameterizedTest
    @EnumSource
    void aContextEndsEachWaitWithItsCause(ThreadKind kind) {
        var waits = new ArrayList<>(underContext);
        waits.add(empty::receiveOrNull);
        waits.add(ctx -> sleep(ctx, HOUR));
        var cause = new IOException();
        for (Consumer<Context> wait : waits) {
            var ctx = Context.background().withCancel();
            var waiter = kind.startParked(() -> {
                for (int i = 0; i < 2; i++) { // the second time, it is done already
                    assertThatExceptionOfType(CancellationException.class)
                            .isThrownBy(() -> wait.accept(ctx))
                            .withCause(cause);
                }
                assertThat(Thread.interrupted()).isFalse();
            });
            ctx.cancel(cause);
            waiter.join();
        }
        assertNobodyWaitsOnTheChannels();
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutEndsEachWaitNoSoonerThanAsked(ThreadKind kind) {
        for (Duration limit : List.of(Duration.ofMillis(2), Duration.ZERO, Duration.ofSeconds(Long.MIN_VALUE))) {
            for (Predicate<Duration> wait : underTimeout) {
                long start = System.nanoTime();
                assertThat(kind.call(() -> wait.test(limit)).join()).isFalse();
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(limit);
            }
        }
        assertNobodyWaitsOnTheChannels();
    }

    @ParameterizedTest
    @EnumSource
    void eachSucceedsUnderALiveContext(ThreadKind kind) {
        try (var ctx = Context.background().withTimeout(HOUR)) {
            var waiters = underContext.stream()
                    .map(wait -> kind.startParked(() -> wait.accept(ctx)))
                    .toList();
            release();
            waiters.forEach(ThreadKind.Started::join);
            kind.start(() -> sleep(ctx, Duration.ofMillis(1))).join();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachSucceedsWithinItsTimeout(ThreadKind kind) {
        var waiters = underTimeout.stream()
                .map(wait -> kind.call(() -> wait.test(Duration.ofSeconds(Long.MAX_VALUE)))
                        .parked())
                .toList();
        release();
        assertThat(waiters).allMatch(ThreadKind.Started::join);
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptIsNotTakenForATimeout(ThreadKind kind) {
        var waits = new ArrayList<Body>();
        var live = Context.background().withCancel();
        underTimeout.forEach(wait -> waits.add(() -> assertThat(wait.test(HOUR)).isTrue()));
        underContext.forEach(wait -> waits.add(() -> wait.accept(live)));
        for (Body wait : waits) {
            var waiter = kind.startParked(() -> {
                assertThatExceptionOfType(CancellationException.class).isThrownBy(wait::run);
                assertThat(Thread.interrupted()).isTrue();
            });
            waiter.thread().interrupt();
            waiter.join();
        }
        assertNobodyWaitsOnTheChannels();
    }

    @Test
    void timeoutsThatRaceWithTransfersLoseNoElement() {
        var balance = new AtomicInteger();
        ThreadKind.runMixed(8, number -> () -> {
            for (int i = 1; i <= 500; i++) {
                Duration brief = Duration.ofNanos(i * 40L);
                if (number < 4) {
                    if (empty.trySend(i, brief)) balance.addAndGet(i);
                } else {
                    Integer received = empty.tryReceive(brief);
                    if (received != null) balance.addAndGet(-received);
                }
            }
        });
        assertThat(balance).hasValue(0);
        assertNobodyWaitsOnTheChannels();
    }
}
