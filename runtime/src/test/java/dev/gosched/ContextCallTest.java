package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.sync.ErrGroup;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ContextCallTest {
    private final Context.Cancellable ctx = Context.background().withCancel();
    private final CountDownLatch never = new CountDownLatch(1);

    @ParameterizedTest
    @EnumSource
    void theContextInterruptsTheCallAndNothingAfterIt(ThreadKind kind) {
        var cause = new IOException();
        for (Body call : List.<Body>of(never::await, Go::select)) { // one clears the status, and one leaves it set
            var child = ctx.withCancel();
            var caller = kind.startParked(() -> {
                assertThatExceptionOfType(CancellationException.class)
                        .isThrownBy(() -> child.run(call::run))
                        .withCause(cause);
                assertThat(Thread.interrupted()).isFalse();
            });
            child.cancel(cause);
            caller.join();
        }
    }

    @Test
    void aDeadlineEndsASocketsWait() throws IOException {
        try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var accepting = async(() -> ctx.withTimeout(Duration.ofMillis(20)).call(listener::accept));
            assertThatThrownBy(accepting::await).hasCauseInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void aResultIsKeptAndADoneContextStartsNoCall() {
        int result = ctx.call(() -> {
            ctx.cancel();
            return 1;
        });
        assertThat(result).isEqualTo(1);
        assertThat(Thread.interrupted()).isFalse();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> ctx.run(never::countDown));
        assertThat(never.getCount()).isOne();
    }

    @Test
    void anotherFailureIsThrownAsItIsAndMentionsTheContext() {
        var failure = new IOException();
        assertThatThrownBy(() -> ctx.run(() -> {
                    ctx.cancel();
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(failure.getSuppressed()).singleElement().isInstanceOf(CancellationException.class);
    }

    @Test
    void anEarlierInterruptStays() {
        Thread.currentThread().interrupt();
        assertThatExceptionOfType(InterruptedException.class).isThrownBy(() -> ctx.run(never::await));
        Thread.currentThread().interrupt();
        ctx.run(ctx::cancel);
        assertThat(Thread.interrupted()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void anInnerCallLeavesTheInterruptOfAnOuterOne(ThreadKind kind) {
        kind.start(() -> {
                    ctx.run(() -> {
                        assertThat(isInterruptedAfterCancelling(() -> {})).isFalse();
                        assertThat(isInterruptedAfterCancelling(ctx::cancel)).isTrue();
                    });
                    assertThat(Thread.interrupted()).isFalse();
                })
                .join();
    }

    @Test
    void theCancellationOfATaskAGroupOrARunStays() {
        var stays = new ArrayList<Boolean>();
        var self = new CompletableFuture<Task<?>>();
        self.complete(async(() -> stays.add(isInterruptedAfterCancelling(self.join()::cancel))));
        select(self.join().onDone());

        var group = new ErrGroup(ctx);
        group.go(() -> stays.add(isInterruptedAfterCancelling(() -> {
            Thread.interrupted();
            ctx.cancel();
            assertThatExceptionOfType(InterruptedException.class).isThrownBy(never::await);
        })));
        group.await();

        var inCall = new CompletableFuture<Void>();
        var runEnded = new CompletableFuture<Void>();
        var afterRun = new CompletableFuture<Boolean>();
        Go.run(() -> {
            go(() -> afterRun.complete(isInterruptedAfterCancelling(() -> {
                inCall.complete(null);
                runEnded.join();
            })));
            inCall.join();
        });
        runEnded.complete(null);
        stays.add(afterRun.join());

        assertThat(stays).containsExactly(true, true, true);
    }

    /** Makes a call whose context is cancelled, and in which something else then happens. */
    private static boolean isInterruptedAfterCancelling(Runnable meanwhile) {
        var own = Context.background().withCancel();
        own.run(() -> {
            own.cancel();
            meanwhile.run();
        });
        return Thread.currentThread().isInterrupted();
    }

    @Test
    void aCancellationThatRacesWithTheEndLeavesNoInterrupt() {
        ThreadKind.runMixed(4, _ -> () -> {
            for (int i = 0; i < 1_000; i++) {
                var own = ctx.withCancel();
                Task<Boolean> canceller = own.call(() -> async(() -> {
                    own.cancel();
                    return true;
                }));
                canceller.await();
                assertThat(Thread.interrupted()).isFalse();
            }
        });
    }
}
