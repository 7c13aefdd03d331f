package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.sync.Mutex;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An interrupt ends a blocked operation with no effect, and does not disturb one that is ready. */
class InterruptTest {
    private static final Duration LONG = Duration.ofHours(1);

    @ParameterizedTest
    @EnumSource
    void anInterruptEndsEveryKindOfWaitAndStaysSet(ThreadKind kind) {
        Chan<Integer> chan = Chan.unbuffered();
        var group = new WaitGroup();
        group.add(1);
        Task<Void> endless = Await.parkedBody(() -> select());
        List<Runnable> waits = List.of(
                chan::receive,
                chan::receiveOrNull,
                () -> chan.send(1),
                () -> select(chan.onSend(1), chan.onReceive()),
                () -> sleep(LONG),
                () -> after(LONG).receive(),
                group::await,
                endless::await,
                () -> Go.run(() -> select()));
        for (Runnable wait : waits) {
            Body expectCancellation = () -> {
                assertThatThrownBy(wait::run)
                        .isInstanceOf(CancellationException.class)
                        .hasMessageStartingWith("interrupted in");
                assertThat(Thread.currentThread().isInterrupted()).isTrue();
            };
            var during = kind.start(expectCancellation).parked();
            during.thread().interrupt();
            during.join();

            kind.start(() -> {
                        Thread.currentThread().interrupt();
                        expectCancellation.run();
                    })
                    .join();

            assertThat(chan.trySend(2)).isFalse();
            assertThat(chan.tryReceive()).isNull();
        }
        assertThat(endless.cancel()).as("the awaited task was still running").isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void readyOperationsSucceedWhenInterrupted(ThreadKind kind) {
        Chan<Integer> buffered = Chan.buffered(2);
        Chan<Integer> unbuffered = Chan.unbuffered();
        var sender = ThreadKind.GOROUTINE.start(() -> unbuffered.send(3)).parked();
        Task<Integer> ended = async(() -> 4);
        ended.await();
        kind.start(() -> {
                    Thread.currentThread().interrupt();
                    buffered.send(1);
                    assertThat(select(buffered.onSend(2))).isZero();
                    buffered.close();
                    assertThat(buffered.receive()).isEqualTo(1);
                    assertThat(select(buffered.onReceive())).isZero();
                    assertThat(buffered.receiveOrNull()).isNull();
                    assertThat(unbuffered.receive()).isEqualTo(3);
                    assertThat(select(unbuffered.onReceive(), otherwise())).isOne();
                    assertThat(ended.await()).isEqualTo(4);
                    assertThat(after(Duration.ZERO).receive()).isNotNull();
                    sleep(Duration.ZERO);
                    yieldNow();
                    new WaitGroup().await();
                    assertThat(new Mutex().tryLock()).isTrue();
                    assertThat(Thread.currentThread().isInterrupted()).isTrue();
                })
                .join();
        sender.join();
    }

    /** Kotlin/kotlinx.coroutines#4337. */
    @OnProcs
    void anInterruptThatRacesAHandOverDeliversOnceOrNotAtAll() {
        for (int capacity : new int[] {0, 1}) {
            for (boolean selects : new boolean[] {false, true}) raceInterrupts(Chan.buffered(capacity), selects);
        }
    }

    private static void raceInterrupts(Chan<Integer> chan, boolean selects) {
        Chan<Integer> idle = Chan.unbuffered();
        var cancellations = new AtomicInteger();
        var finished = new AtomicInteger();
        var release = new Semaphore(0);
        var sent = new ArrayList<Integer>();
        var received = new ArrayList<Integer>();
        Consumer<BooleanSupplier> repeat = attempt -> {
            for (boolean more = true; more; ) {
                try {
                    more = attempt.getAsBoolean();
                } catch (CancellationException e) {
                    Thread.interrupted();
                    cancellations.incrementAndGet();
                }
            }
            finished.incrementAndGet();
            release.acquireUninterruptibly(); // keeps the thread, so that no interrupt reaches its next goroutine
        };
        var next = new AtomicInteger();
        var sender = ThreadKind.GOROUTINE.start(() -> repeat.accept(() -> {
            int value = next.getAndIncrement();
            if (selects) select(chan.onSend(value), idle.onReceive());
            else chan.send(value);
            sent.add(value);
            if (cancellations.get() < 200) return true;
            chan.close();
            return false;
        }));
        Receive<Integer> receive = chan.onReceive();
        var receiver = ThreadKind.GOROUTINE.start(() -> repeat.accept(() -> {
            if (selects) select(idle.onReceive(), receive);
            Integer value = !selects ? chan.receiveOrNull() : receive.closed() ? null : receive.value();
            return value != null && received.add(value);
        }));
        Await.until("both have finished", () -> {
            (ThreadLocalRandom.current().nextBoolean() ? sender : receiver)
                    .thread()
                    .interrupt();
            return finished.get() == 2;
        });
        release.release(2);
        sender.join();
        receiver.join();
        assertThat(received).isEqualTo(sent);
    }

    @OnProcs
    void aTimeoutThatRacesAHandOverDeliversOnceOrNotAtAll() {
        Chan<Integer> chan = Chan.unbuffered();
        var sent = new ArrayList<Integer>();
        var received = new ArrayList<Integer>();
        Go.run(() -> {
            go(() -> {
                for (int i = 0; i < 3000; i++) {
                    if (select(chan.onSend(i), after(Duration.ofNanos(i * 10L)).onReceive()) == 0) sent.add(i);
                }
                chan.close();
            });
            Receive<Integer> receive = chan.onReceive();
            for (int i = 0; !receive.closed(); i++) {
                int chosen =
                        select(receive, after(Duration.ofNanos(i % 50 * 500L)).onReceive());
                if (chosen == 0 && !receive.closed()) received.add(receive.value());
            }
        });
        assertThat(received).isNotEmpty().isEqualTo(sent);
    }
}
