package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TaskTest {
    private final Uncaught uncaught = Uncaught.capture();
    private final RuntimeException failure = new IllegalStateException("the task failed");

    @AfterEach
    void restoreTheHandler() {
        uncaught.close();
    }

    @OnProcs
    void everyReaderGetsTheResultAgainAndAgain() {
        Chan<String> chan = Chan.unbuffered();
        Task<String> task = async(chan::receive);
        var readers = Stream.generate(
                        () -> ThreadKind.GOROUTINE.call(task::await).parked())
                .limit(3)
                .toList();
        assertThat(task.isDone()).isFalse();
        assertThat(select(task.onDone(), otherwise())).isOne();

        chan.send("result");
        assertThat(select(task.onDone())).isZero();
        assertThat(task.isDone()).isTrue();
        assertThat(readers.stream().map(Started::join)).containsOnly("result");
        assertThat(task.await()).isEqualTo("result");
        assertThat(task.toFuture()).isCompletedWithValue("result");
        assertThat(Go.<String>async(() -> null).await()).isNull();
    }

    @OnProcs
    void aFailureBelongsToItsReaderAndDoesNotEndTheRun() {
        var checked = new IOException("disk");
        Go.run(() -> {
            assertThatThrownBy(failing(failure)::await).isSameAs(failure);
            assertThatThrownBy(failing(checked)::await)
                    .isInstanceOf(GoException.class)
                    .cause()
                    .isSameAs(checked);
            assertThatThrownBy(failing(failure).toFuture()::join).cause().isSameAs(failure);
        });
    }

    @OnProcs
    void cancelInterruptsARunningTaskAndAwaitWaitsForItToUnwind() {
        var unwound = new AtomicBoolean();
        Task<Void> task = Await.parkedBody(() -> {
            try {
                Thread.sleep(Duration.ofHours(1));
            } finally {
                yieldNow();
                unwound.set(true);
            }
        });
        assertThat(task.cancel()).isTrue();
        assertThat(task.cancel()).isFalse();
        assertThatThrownBy(task::await).isInstanceOf(CancellationException.class);
        assertThat(unwound).isTrue();
    }

    @Test
    void aTaskCancelledBeforeItStartsNeverRuns() {
        new OwnScheduler(1).run(() -> {
            var ran = new AtomicBoolean();
            Task<Boolean> task = async(() -> ran.getAndSet(true));
            assertThat(task.cancel()).isTrue();
            yieldNow();
            assertThatThrownBy(task::await).isInstanceOf(CancellationException.class);
            assertThat(ran).isFalse();
        });
    }

    @OnProcs
    void aRealFailureDuringCancellationIsNotHidden() {
        Task<Void> task = Await.parkedBody(() -> {
            AutoCloseable resource = () -> {
                throw failure;
            };
            try (resource) {
                select();
            }
        });
        task.cancel();
        assertThatThrownBy(task::await).hasSuppressedException(failure);
    }

    @OnProcs
    void cancellingTheFutureCancelsTheTask() {
        Task<Void> task = Await.parkedBody(() -> select());
        task.toFuture().cancel(false);
        assertThatThrownBy(task::await).isInstanceOf(CancellationException.class);
    }

    @OnProcs
    void aCancelThatRacesTheEndOfItsTaskInterruptsNoOtherGoroutine() {
        Go.run(() -> {
            for (int round = 0; round < 3000; round++) {
                Task<Boolean> bystander = async(() -> {
                    yieldNow();
                    return Thread.currentThread().isInterrupted();
                });
                Task<Integer> victim = async(() -> 1);
                Task<Boolean> canceller = async(victim::cancel);
                assertThat(bystander.await()).isFalse();
                if (canceller.await()) assertThatThrownBy(victim::await).isInstanceOf(CancellationException.class);
                else assertThat(victim.await()).isOne();
            }
        });
    }

    @Test
    void onlyAFailureThatNobodyReadIsReportedWhenItsTaskIsCollected() {
        var read = new IllegalStateException("read");
        assertThatThrownBy(failing(read)::await).isSameAs(read);
        select(failing(failure).onDone());

        Await.collectingUntil("the failure is reported", () -> uncaught.all().contains(failure));
        assertThat(uncaught.all()).containsOnlyOnce(failure).doesNotContain(read);
    }

    private static Task<Object> failing(Exception thrown) {
        return async(() -> {
            throw thrown;
        });
    }
}
