package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gosched.internal.sched.Fiber;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InteropTest {
    private final IOException failure = new IOException("the source broke");

    @Test
    void aTaskFromAFutureIsACaseOfASelect() {
        var future = new CompletableFuture<String>();
        Task<String> task = Task.from(future);
        Task<Integer> chosen = Await.parkedTask(() -> select(task.onDone()));

        future.complete("done");

        assertThat(chosen.await()).isZero();
        assertThat(task.await()).isEqualTo("done");
        assertThat(task.cancel()).isFalse();
    }

    @Test
    void aFailureCrossesToAFutureAndBackUnwrapped() {
        Task<String> original = Go.async(() -> {
            throw failure;
        });

        assertThatExceptionOfType(GoException.class)
                .isThrownBy(Task.from(original.toFuture().thenApply(String::strip))::await)
                .withCause(failure);
    }

    @Test
    void cancellingCrossesToAFutureAndBack() {
        Task<Void> original = Await.parkedBody(Go::select);
        Task<Void> copy = Task.from(original.toFuture());

        assertThat(copy.cancel()).isTrue();

        assertThatExceptionOfType(CancellationException.class).isThrownBy(copy::await);
        assertThatExceptionOfType(CancellationException.class).isThrownBy(original::await);
    }

    @Test
    void aFailureThatItsFutureCameTooEarlyForIsReported() {
        try (var uncaught = Uncaught.capture()) {
            failAfterItsFutureTimedOut();
            Await.collectingUntil("it is reported", () -> uncaught.all().contains(failure));
        }
    }

    private void failAfterItsFutureTimedOut() {
        Chan<Boolean> gate = Chan.unbuffered();
        Task<String> task = Go.async(() -> {
            gate.receive();
            throw failure;
        });
        task.toFuture().completeExceptionally(new TimeoutException());
        gate.send(true);
    }

    @Test
    void aStreamTakesNoMoreThanItUses() {
        Chan<Integer> numbers = filled(10);

        assertThat(numbers.stream().limit(3).toList()).containsExactly(0, 1, 2);
        assertThat(numbers.stream().parallel().findFirst()).contains(3);
        assertThat(numbers.stream().toList()).containsExactly(4, 5, 6, 7, 8, 9);
    }

    @Test
    void aPublisherTakesOnlyWhatWasRequested() {
        Chan<Integer> numbers = filled(10);
        var probe = new Probe();
        numbers.toPublisher().subscribe(probe);
        Flow.Subscription subscription = probe.subscription.join();

        subscription.request(2);
        assertThat(probe.signals.stream().limit(2)).containsExactly(0, 1);
        Await.parked(probe.thread);
        assertThat(numbers.size()).isEqualTo(8);

        subscription.request(Long.MAX_VALUE);
        subscription.request(Long.MAX_VALUE);
        assertThat(probe.signals.stream().limit(9)).containsExactly(2, 3, 4, 5, 6, 7, 8, 9, "complete");
    }

    @OnProcs
    void cancellingASubscriptionLosesNoElement() {
        Chan<Integer> numbers = Chan.unbuffered();
        var probe = new Probe();
        numbers.toPublisher().subscribe(probe);
        probe.subscription.join().request(Long.MAX_VALUE);
        numbers.send(1);

        probe.subscription.join().cancel();
        boolean taken = numbers.trySend(2);

        assertThat(probe.signals.receive()).isEqualTo(1);
        if (taken) assertThat(probe.signals.receive()).isEqualTo(2);
        assertThat(select(
                        numbers.onSend(3).when(taken),
                        after(Duration.ofMillis(10)).onReceive()))
                .isOne();
    }

    @Test
    void aRequestThatIsNotPositiveIsAnError() {
        var probe = new Probe();
        filled(1).toPublisher().subscribe(probe);

        probe.subscription.join().request(0);

        assertThat(probe.signals.receive()).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void whatASubscriberThrowsIsReported() {
        try (var uncaught = Uncaught.capture()) {
            var probe = new Probe();
            probe.signals.close();
            filled(1).toPublisher().subscribe(probe);
            probe.subscription.join().request(1);

            assertThat(uncaught.next()).isInstanceOf(ChannelClosedException.class);
        }
    }

    @OnProcs
    void elementsKeepTheirOrderThroughAPublisherAndBack() {
        for (int capacity : List.of(0, 1, 7, 1_000)) {
            Chan<Integer> target = Chan.buffered(capacity);
            Go.go(() -> {
                target.sendAll(filled(5_000).toPublisher());
                target.close();
            });
            assertThat(target.stream().toList())
                    .isEqualTo(filled(5_000).stream().toList());
        }
    }

    @Test
    void aFullChannelHoldsThePublisherBackAndAnInterruptCancels() {
        Chan<Integer> source = filled(100);
        Chan<Integer> target = Chan.buffered(4);
        Task<Void> forwarding = Await.parkedBody(() -> target.sendAll(source.toPublisher()));
        Await.until("the window is used up", () -> source.size() <= 92);
        sleep(Duration.ofMillis(10));
        assertThat(source.size()).isEqualTo(92);

        forwarding.cancel();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(forwarding::await);
    }

    @Test
    void aPublishersFailureIsThrownAfterItsElements() {
        var publisher = new SubmissionPublisher<String>();
        Chan<String> target = Chan.unbuffered();
        Task<Void> forwarding = Await.parkedBody(() -> target.sendAll(publisher));

        publisher.submit("first");
        assertThat(target.receive()).isEqualTo("first");
        publisher.closeExceptionally(failure);

        assertThatExceptionOfType(GoException.class)
                .isThrownBy(forwarding::await)
                .withCause(failure);
    }

    @Test
    void aClosedTargetCancelsTheSubscription() {
        try (var publisher = new SubmissionPublisher<String>()) {
            Chan<String> target = Chan.unbuffered();
            Task<Void> forwarding = Await.parkedBody(() -> target.sendAll(publisher));
            target.close();
            publisher.submit("unwanted");

            assertThatExceptionOfType(ChannelClosedException.class).isThrownBy(forwarding::await);
            Await.until("the subscription is cancelled", () -> !publisher.hasSubscribers());
        }
    }

    @OnProcs
    void theFactorysThreadsAreGoroutinesThatCanBeJoined() throws Exception {
        Chan<Boolean> isGoroutine = Chan.unbuffered();
        Thread thread = Go.threadFactory().newThread(() -> isGoroutine.send(Fiber.current() != null));
        thread.start();

        assertThat(isGoroutine.receive()).isTrue();
        thread.join();
    }

    @OnProcs
    void theExecutorRunsCancelsAndAwaitsItsTasks() throws Exception {
        var sum = new AtomicInteger();
        try (var uncaught = Uncaught.capture();
                ExecutorService executor = Go.newExecutor()) {
            for (int i = 0; i < 1_000; i++) {
                executor.execute(() -> {
                    sleep(Duration.ofMillis(1));
                    sum.incrementAndGet();
                });
            }
            assertThat(executor.submit(() -> Fiber.current() != null).get()).isTrue();
            assertThat(executor.submit(() -> select()).cancel(true)).isTrue();

            var thrown = new IllegalStateException();
            executor.execute(() -> {
                throw thrown;
            });
            assertThat(uncaught.next()).isSameAs(thrown);
        }
        assertThat(sum).hasValue(1_000);
    }

    private static Chan<Integer> filled(int count) {
        Chan<Integer> numbers = Chan.buffered(count);
        IntStream.range(0, count).forEach(numbers::send);
        numbers.close();
        return numbers;
    }

    private static final class Probe implements Flow.Subscriber<Integer> {
        final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
        final Chan<Object> signals = Chan.buffered(100);
        volatile Thread thread;

        @Override
        public void onSubscribe(Flow.Subscription given) {
            thread = Thread.currentThread();
            subscription.complete(given);
        }

        @Override
        public void onNext(Integer item) {
            signals.send(item);
        }

        @Override
        public void onError(Throwable thrown) {
            signals.send(thrown);
        }

        @Override
        public void onComplete() {
            signals.send("complete");
        }
    }
}
