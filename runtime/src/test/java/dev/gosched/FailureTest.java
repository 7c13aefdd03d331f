package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A failure appears once, promptly, and with its true cause. */
class FailureTest {
    private final IllegalStateException failure = new IllegalStateException("the real bug");

    private void fail() {
        throw failure;
    }

    @Test
    void aRunThrowsAlthoughItsMainIgnoresTheInterrupt() {
        var never = new CompletableFuture<String>();
        assertThatThrownBy(() -> Go.run(() -> {
                    go(this::fail);
                    never.join();
                }))
                .isSameAs(failure);
        never.complete("ends main");
    }

    @Test
    void aRunWaitsForAMainThatIsCleaningUp() {
        var cleanedUp = new AtomicBoolean();
        assertThatThrownBy(() -> Go.run(() -> {
                    go(this::fail);
                    try {
                        select();
                    } finally {
                        Thread.interrupted();
                        Go.sleep(Duration.ofMillis(1_200));
                        cleanedUp.set(true);
                    }
                }))
                .isSameAs(failure);
        assertThat(cleanedUp).isTrue();
    }

    @Test
    void onlyFailuresThatNobodyHandlesArePrintedAndEachNamesItsGoroutine() {
        var result = ChildJvm.of(Reports.class).run();
        assertThat(result.succeeded()).isEqualTo("read in a hook");
        assertThat(result.err().lines().filter(line -> line.startsWith("Exception")))
                .map(line -> line.replaceFirst("goroutine \\d+", "goroutine N"))
                .containsExactly(
                        "Exception in thread \"goroutine N (refund) from dev.gosched.FailureTest$Reports\" java.io.IOException: uncaught",
                        "Exception in thread \"goroutine N from dev.gosched.FailureTest$Reports\" java.io.IOException: unread");
    }

    static final class Reports {
        public static void main(String[] args) {
            var group = new WaitGroup();
            group.go(() -> {
                Thread.currentThread().setName("refund");
                throw new IOException("uncaught");
            });
            group.await();
            Task<?> unread = failing("unread");
            Task<?> readLate = failing("read in a hook");
            Task.from(CompletableFuture.failedFuture(new IOException("the future's owner's")));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                Go.sleep(Duration.ofMillis(100));
                try {
                    if (unread.isDone()) readLate.await();
                } catch (GoException e) {
                    IO.println(e.getCause().getMessage());
                }
            }));
        }

        private static Task<?> failing(String message) {
            Task<?> task = async(() -> {
                throw new IOException(message);
            });
            select(task.onDone());
            return task;
        }
    }

    @Test
    void aGroupCountsTheFailuresThatItCannotKeep() {
        try (var uncaught = Uncaught.capture();
                var group = new ErrGroup()) {
            var allRunning = new Phaser(500);
            for (int i = 0; i < 500; i++) {
                group.go(() -> {
                    allRunning.arriveAndAwaitAdvance();
                    throw new IllegalStateException();
                });
            }
            assertThatThrownBy(group::await).satisfies(thrown -> {
                assertThat(thrown.getSuppressed()).hasSize(101);
                assertThat(thrown.getSuppressed()[100]).hasMessageEndingWith(": 399");
            });
            assertThat(uncaught.all()).isEmpty();
        }
    }

    @Test
    void aSocketThatTheGroupsInterruptClosedDoesNotHideTheCause() throws IOException {
        var loopback = InetAddress.getLoopbackAddress();
        var cause = new TimeoutException();
        try (var silent = new ServerSocket(0, 1, loopback);
                var socket = new Socket(loopback, silent.getLocalPort());
                var context = Context.background().withCancel();
                var group = new ErrGroup(context)) {
            group.go(() -> socket.getInputStream().read());
            group.go(() -> {
                while (!socket.isClosed()) Go.yieldNow();
                socket.getOutputStream().write(1);
            });
            context.cancel(cause);
            assertThatThrownBy(group::await)
                    .isInstanceOf(CancellationException.class)
                    .cause()
                    .isSameAs(cause);
        }
    }

    @Test
    void aFailureAfterTheParentsEndMentionsWhyItEnded() {
        try (var context = Context.background().withTimeout(Duration.ZERO);
                var group = new ErrGroup(context)) {
            group.go(this::fail);
            assertThatThrownBy(group::await).isSameAs(failure);
            assertThat(failure.getSuppressed()[0]).hasMessageContaining("TimeoutException");
        }
    }

    @Test
    void outcomesAndCancellationsCrossALongChainOfTasks() {
        var completed = new CompletableFuture<Integer>();
        Task<Integer> last = chainFrom(completed);
        completed.complete(7);
        assertThat(last.await()).isEqualTo(7);

        var cancelled = new CompletableFuture<Integer>();
        chainFrom(cancelled).cancel();
        Await.until("the cancellation reaches the start", cancelled::isCancelled);
    }

    private static Task<Integer> chainFrom(CompletableFuture<Integer> start) {
        Task<Integer> last = Task.from(start);
        for (int i = 0; i < 10_000; i++) last = Task.from(last.toFuture());
        return last;
    }

    @Test
    void aReceiveThatWasNotChosenHasNoValue() {
        Chan<String> chan = Chan.buffered(1);
        Receive<String> receive = chan.onReceive();
        for (boolean enabled : new boolean[] {true, false}) {
            chan.send("old");
            select(receive);
            assertThat(receive.value()).isEqualTo("old");
            select(receive.when(enabled), otherwise());
            assertThatIllegalStateException().isThrownBy(receive::value);
        }
    }
}
