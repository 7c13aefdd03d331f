package dev.gosched.sync;

import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.GoException;
import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ErrGroupTest {
    private final Context.Cancellable parent = Context.background().withCancel();
    private final ErrGroup group = new ErrGroup(parent);
    private final RuntimeException failure = new IllegalStateException("first");
    private final Body fails = () -> {
        throw failure;
    };

    @ParameterizedTest
    @EnumSource
    void awaitWaitsForAllAndThenCancelsTheContext(ThreadKind kind) {
        Chan<Integer> numbers = Chan.unbuffered();
        var tasks = List.of(group.async(numbers::receive), group.async(numbers::receive));
        var waiter = kind.startParked(group::await);

        numbers.send(1);
        assertThat(group.context().isDone()).isFalse();
        numbers.send(2);
        waiter.join();

        assertThat(tasks).allMatch(Task::isDone).extracting(Task::await).containsExactlyInAnyOrder(1, 2);
        assertThat(group.context().isDone()).isTrue();
        assertThat(parent.isDone()).isFalse();
    }

    @OnProcs
    void theFirstFailureInterruptsTheRestAndLaterOnesAreKept() {
        var later = new IOException("later");
        group.go(() -> Thread.sleep(Duration.ofHours(1)));
        group.async(() -> new CountDownLatch(1).await(1, HOURS));
        var begun = new CountDownLatch(1);
        group.go(() -> {
            begun.countDown();
            assertThatExceptionOfType(CancellationException.class).isThrownBy(Go::select);
            throw later;
        });
        Await.until("it has begun", () -> begun.getCount() == 0);
        group.go(fails);

        assertThatThrownBy(group::await).isSameAs(failure);
        assertThat(failure.getSuppressed()).containsExactly(later);
        assertThat(group.context().cause()).isSameAs(failure);
        assertThatThrownBy(group::await).isSameAs(failure);
        group.close();
    }

    @OnProcs
    void aParentsDeadlineInterruptsTheTasksAndIsTheCause() {
        try (var timed = new ErrGroup(parent.withTimeout(Duration.ofMillis(2)))) {
            timed.go(() -> Thread.sleep(Duration.ofHours(1)));

            assertThatExceptionOfType(CancellationException.class)
                    .isThrownBy(timed::await)
                    .withCauseInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void closeCancelsAndJoinsEvenIfInterrupted() {
        var unwound = new AtomicBoolean();
        group.go(() -> {
            assertThatExceptionOfType(CancellationException.class).isThrownBy(Go::select);
            Thread.interrupted();
            sleep(Duration.ofMillis(10));
            unwound.set(true);
        });

        Thread.currentThread().interrupt();
        group.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(unwound).isTrue();
    }

    @Test
    void closeThrowsAFailureThatAwaitHasNotEvenIfATaskHas() {
        assertThatThrownBy(() -> {
                    try (group) {
                        group.async(() -> {
                                    throw failure;
                                })
                                .await();
                    }
                })
                .isSameAs(failure);
        assertThat(failure.getSuppressed()).singleElement().isInstanceOf(GoException.class);
    }

    @Test
    void aFailureInANestedGroupThatIsUnwindingIsNotLost() {
        Chan<Boolean> nested = Chan.unbuffered();
        group.go(() -> {
            try (var inner = new ErrGroup()) {
                inner.go(() -> {
                    nested.send(true);
                    assertThatExceptionOfType(CancellationException.class).isThrownBy(Go::select);
                    throw failure;
                });
                inner.await();
            }
        });
        nested.receive();

        assertThatThrownBy(group::close).hasStackTraceContaining(failure.toString());
    }

    @Test
    void theFailureOfAForgottenGroupIsReported() {
        try (var uncaught = Uncaught.capture()) {
            new ErrGroup().go(fails);
            Await.collectingUntil("it is reported", () -> uncaught.all().contains(failure));
        }
    }

    @OnProcs(1)
    void aTaskCancelledBeforeItStartsIsNotWaitedForForever() {
        Go.run(() -> {
            group.async(() -> select()).cancel();
            assertThatExceptionOfType(CancellationException.class).isThrownBy(group::await);
        });
    }

    @Test
    void atTheLimitGoWaitsAndTryGoFails() {
        Chan<Boolean> finish = Chan.unbuffered();
        group.setLimit(0);
        assertThat(group.tryGo(fails)).isFalse();
        group.setLimit(1);
        assertThat(group.tryGo(finish::receive)).isTrue();
        assertThat(group.tryGo(fails)).isFalse();
        assertThatIllegalStateException().isThrownBy(() -> group.setLimit(2));
        Task<Void> starter = Await.parkedBody(() -> group.go(finish::receive));

        finish.send(true);
        starter.await();
        group.setLimit(-1);
        assertThat(group.tryGo(() -> finish.send(true))).isTrue();

        group.await();
    }

    @OnProcs
    void noMoreThanTheLimitRunAtOnce() {
        var running = new AtomicInteger();
        group.setLimit(3);
        ThreadKind.runMixed(3, _ -> () -> {
            for (int i = 0; i < 2_000; i++) {
                group.go(() -> {
                    assertThat(running.incrementAndGet()).isLessThanOrEqualTo(3);
                    yieldNow();
                    running.decrementAndGet();
                });
            }
        });
        group.await();
    }

    @OnProcs
    void anInterruptNeverReachesABystander() {
        Go.run(() -> {
            var bystanders = new WaitGroup();
            for (int round = 0; round < 2_000; round++) {
                try (var racing = new ErrGroup()) {
                    for (int i = 0; i < 4; i++) {
                        racing.go(Go::yieldNow);
                        bystanders.go(() -> {
                            yieldNow();
                            assertThat(Thread.interrupted()).isFalse();
                        });
                    }
                    yieldNow();
                }
            }
            bystanders.await();
        });
    }
}
