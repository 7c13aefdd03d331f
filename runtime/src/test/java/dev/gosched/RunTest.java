package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.goDetached;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Where goroutines belong, and where their failures go. */
class RunTest {
    private final Uncaught uncaught = Uncaught.capture();
    private final RuntimeException failure = new IllegalStateException("the first failure");

    @AfterEach
    void nothingElseWasReported() {
        uncaught.close();
        assertThat(uncaught.all()).isEmpty();
    }

    @OnProcs
    void runThrowsAnUncheckedFailureAsItIsAndWrapsACheckedOne() {
        var error = new StackOverflowError();
        var checked = new IOException("disk");
        assertThatThrownBy(() -> Go.run(throwing(failure))).isSameAs(failure);
        assertThatThrownBy(() -> Go.run(throwing(error))).isSameAs(error);
        assertThatThrownBy(() -> Go.run(throwing(checked)))
                .isInstanceOf(GoException.class)
                .cause()
                .isSameAs(checked);
    }

    @OnProcs
    void aDescendantsFailureInterruptsMainAndIsThrownAlone() {
        assertThatThrownBy(() -> Go.run(() -> {
                    go(() -> Thread.sleep(Duration.ofHours(1)));
                    go(() -> go(throwing(failure)));
                    select();
                }))
                .isSameAs(failure)
                .hasNoSuppressedExceptions();
    }

    @OnProcs
    void whenMainReturnsEveryDescendantIsInterruptedStartedOrNot() throws InterruptedException {
        var interrupted = new CountDownLatch(600);
        Body waiter = () -> {
            try {
                select();
            } finally {
                interrupted.countDown();
            }
        };
        Go.run(() -> {
            for (int i = 0; i < 300; i++) {
                go(() -> {
                    go(waiter);
                    waiter.run();
                });
                if (i == 150) yieldNow();
            }
        });
        interrupted.await();
    }

    @OnProcs
    void aDetachedGoroutineAndItsChildrenOutliveTheRun() {
        Chan<String> in = Chan.unbuffered();
        Chan<String> out = Chan.unbuffered();
        Go.run(() -> goDetached(() -> go(() -> out.send(in.receive()))));
        in.send("alive");
        assertThat(out.receive()).isEqualTo("alive");
    }

    @OnProcs
    void aFailureOutsideAnyRunGoesToTheHandler() {
        go(throwing(failure));
        assertThat(uncaught.next()).isSameAs(failure);
        Go.run(() -> goDetached(throwing(failure)));
        assertThat(uncaught.next()).isSameAs(failure);
    }

    @OnProcs
    void aGoroutinesOwnHandlerGetsItsFailure() {
        var handled = new CompletableFuture<Throwable>();
        go(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((_, thrown) -> handled.complete(thrown));
            throw failure;
        });
        assertThat(handled.join()).isSameAs(failure);
    }

    @OnProcs
    void aHandlerThatThrowsCostsNoPAndNoGoroutine() {
        var handled = new AtomicInteger();
        int goroutines = 2 * Go.maxProcs();
        var silent = new IllegalStateException("the handler fails", null) {
            @Override
            public void printStackTrace() {
                handled.incrementAndGet();
            }
        };
        for (int i = 0; i < goroutines; i++) {
            go(() -> {
                Thread.currentThread().setUncaughtExceptionHandler((_, _) -> {
                    throw silent;
                });
                throw silent;
            });
        }
        Await.until("both failures of each are printed", () -> handled.get() == 2 * goroutines);
        go(throwing(failure));
        assertThat(uncaught.next()).isSameAs(failure);
    }

    @OnProcs
    void aSecondFailureIsSuppressedInTheFirst() {
        var second = new IllegalArgumentException("the second failure");
        assertThatThrownBy(() -> Go.run(() -> {
                    go(throwing(failure));
                    assertThatThrownBy(() -> select()).isInstanceOf(CancellationException.class);
                    throw second;
                }))
                .isSameAs(failure)
                .hasSuppressedException(second);
    }

    @OnProcs
    void aFailureAfterTheRunHasReturnedGoesToTheHandler() {
        var returned = new Semaphore(0);
        Go.run(() -> go(() -> {
            returned.acquireUninterruptibly();
            throw failure;
        }));
        returned.release();
        assertThat(uncaught.next()).isSameAs(failure);
    }

    @OnProcs
    void aResourceThatFailsToCloseWhileItsGoroutineIsCancelledIsReported() {
        var returned = new Semaphore(0);
        AutoCloseable resource = () -> {
            returned.acquireUninterruptibly();
            throw failure;
        };
        Go.run(() -> go(() -> {
            try (resource) {
                select();
            }
        }));
        returned.release();
        assertThat(uncaught.next()).hasSuppressedException(failure);
    }

    @OnProcs
    void aStormOfFailuresLosesNone() {
        var group = new WaitGroup();
        Throwable thrown = catchThrowable(() -> Go.run(() -> {
            for (int i = 0; i < 500; i++)
                group.go(() -> throwing(new IllegalStateException()).run());
        }));
        group.await();
        int throughRun = thrown == null ? 0 : 1 + thrown.getSuppressed().length;
        if (throughRun > 101) { // the last one gives the count of those that were not kept
            throughRun = 101
                    + Integer.parseInt(thrown.getSuppressed()[100].getMessage().replaceAll("\\D", ""));
        }
        for (int i = throughRun; i < 500; i++) assertThat(uncaught.next()).isInstanceOf(IllegalStateException.class);
    }

    @OnProcs
    void anInnerRunKeepsItsFailureAndItsCancellationToItself() {
        Go.run(() -> {
            Chan<String> chan = Chan.unbuffered();
            Task<String> sibling = Await.parkedTask(chan::receive);
            assertThatThrownBy(() -> Go.run(throwing(failure))).isSameAs(failure);
            chan.send("unharmed");
            assertThat(sibling.await()).isEqualTo("unharmed");
        });
    }

    @OnProcs
    void theEndOfARunReachesTheGoroutinesOfAnInnerOne() throws InterruptedException {
        var interrupted = new CountDownLatch(1);
        Go.run(() -> go(() -> Go.run(() -> {
            try {
                select();
            } finally {
                interrupted.countDown();
            }
        })));
        interrupted.await();
    }

    @Test
    void aNullBodyIsRefusedWhereItIsGiven() {
        List<Runnable> starts = List.of(() -> go(null), () -> goDetached(null), () -> Go.run(null), () -> async(null));
        for (Runnable start : starts)
            assertThatNullPointerException().isThrownBy(start::run).withMessageEndingWith("is null");
    }

    private static Body throwing(Throwable thrown) {
        return () -> {
            throw thrown;
        };
    }
}
