package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChannelTest {
    private static final int[] CAPACITIES = {0, 1, 2, 3, 7, 64, 127, 128, 129, 199, 300};

    @OnProcs
    void sendBlocksExactlyWhenTheBufferIsFull() {
        for (int capacity : CAPACITIES) {
            Chan<Integer> chan = Chan.buffered(capacity);
            for (int i = 0; i < capacity; i++) assertThat(chan.trySend(i)).isTrue();
            assertThat(chan.trySend(-1)).isFalse();

            var sender = ThreadKind.GOROUTINE.start(() -> chan.send(capacity)).parked();
            assertThat(chan.size()).as("a waiting sender is not counted").isEqualTo(capacity);
            assertThat(chan.capacity()).isEqualTo(capacity);

            for (int i = 0; i <= capacity; i++) assertThat(chan.tryReceive()).isEqualTo(i);
            sender.join();
            assertThat(chan.size()).isZero();
        }
    }

    @OnProcs
    void receiveBlocksUntilASendAndTakesItPastTheBuffer() {
        for (int capacity : CAPACITIES) {
            Chan<String> chan = Chan.buffered(capacity);
            assertThat(chan.tryReceive()).isNull();
            var receiver = ThreadKind.GOROUTINE.call(chan::receive).parked();

            assertThat(chan.trySend("mine")).isTrue();
            assertThat(chan.tryReceive()).as("a newcomer cannot barge in").isNull();
            assertThat(receiver.join()).isEqualTo("mine");
        }
    }

    @OnProcs
    void elementsKeepTheirOrder() {
        for (int capacity : CAPACITIES) {
            Chan<Integer> chan = Chan.buffered(capacity);
            Go.run(() -> {
                go(() -> {
                    try (chan) {
                        for (int i = 0; i < 1000; i++) chan.send(i);
                    }
                });
                var received = new ArrayList<Integer>();
                chan.forEach(received::add);
                assertThat(received).isEqualTo(numbersBelow(1000));
            });
        }
    }

    @Test
    void aBufferThatGrowsWhileWrappedKeepsItsOrder() {
        Chan<Integer> chan = Chan.buffered(Integer.MAX_VALUE);
        var received = new ArrayList<Integer>();
        for (int i = 0; i < 3000; i++) {
            chan.send(i);
            if (i % 3 == 0) received.add(chan.receive());
        }
        chan.close();
        chan.forEach(received::add);
        assertThat(received).isEqualTo(numbersBelow(3000));
    }

    @OnProcs
    void waitingReceiversAreServedOldestFirst() {
        Chan<Integer> chan = Chan.unbuffered();
        var receivers = new ArrayList<Started<Integer>>();
        for (int i = 0; i < 10; i++)
            receivers.add(ThreadKind.GOROUTINE.call(chan::receive).parked());
        for (int i = 0; i < 10; i++) chan.send(i);
        assertThat(receivers.stream().map(Started::join).toList()).isEqualTo(numbersBelow(10));
    }

    @OnProcs
    void aReceiveFromAFullBufferAdmitsTheOldestSenderInTheSameStep() {
        Chan<Integer> chan = Chan.buffered(1);
        chan.send(0);
        for (int i : List.of(1, 2, 3))
            ThreadKind.GOROUTINE.start(() -> chan.send(i)).parked();
        for (int i = 0; i < 3; i++) {
            assertThat(chan.receive()).isEqualTo(i);
            assertThat(chan.trySend(-1)).isFalse();
        }
        assertThat(chan.receive()).isEqualTo(3);
    }

    @Test
    void aClosedChannelDrainsAndThenShowsItsEnd() {
        for (int capacity : CAPACITIES) {
            Chan<Integer> chan = Chan.buffered(capacity);
            for (int i = 0; i < capacity; i++) chan.send(i);
            chan.close();
            assertThat(chan.size()).isEqualTo(capacity);
            for (int i = 0; i < capacity; i++) assertThat(chan.receive()).isEqualTo(i);

            assertThat(chan.receiveOrNull()).isNull();
            assertThat(chan.iterator().hasNext()).isFalse();
            assertThatThrownBy(chan.iterator()::next).isInstanceOf(NoSuchElementException.class);
            assertClosed(chan::receive, "receive from closed channel");
            assertClosed(chan::tryReceive, "receive from closed channel");
        }
    }

    @Test
    void aClosedChannelRefusesSendsAndASecondClose() {
        Chan<Integer> chan = Chan.buffered(1);
        chan.close();
        assertClosed(() -> chan.send(1), "send on closed channel");
        assertClosed(() -> chan.trySend(1), "send on closed channel");
        assertClosed(chan::close, "close of closed channel");
        assertThat(chan.size()).isZero();
    }

    @OnProcs
    void closeWakesEveryReceiver() {
        Chan<Integer> chan = Chan.buffered(1);
        var receivers = Stream.generate(
                        () -> ThreadKind.GOROUTINE.call(chan::receiveOrNull).parked())
                .limit(5)
                .toList();
        chan.close();
        assertThat(receivers).allSatisfy(receiver -> assertThat(receiver.join()).isNull());
    }

    @OnProcs
    void closeFailsWaitingSendersAndDropsOnlyTheirValues() {
        Chan<String> chan = Chan.buffered(1);
        chan.send("kept");
        var senders = Stream.generate(() ->
                        ThreadKind.GOROUTINE.start(() -> chan.send("dropped")).parked())
                .limit(5)
                .toList();
        chan.close();
        for (var sender : senders) assertClosed(sender::join, "send on closed channel");
        assertThat(chan.receiveOrNull()).isEqualTo("kept");
        assertThat(chan.receiveOrNull()).isNull();
    }

    /** Kotlin/kotlinx.coroutines#359. */
    @OnProcs
    void aSendThatRacesCloseIsDeliveredOrFailsAndIsNeverStranded() {
        Go.run(() -> {
            for (int round = 0; round < 500; round++) {
                Chan<Integer> chan = Chan.buffered(round % 3);
                var sent = new AtomicInteger();
                var group = new WaitGroup();
                for (int i = 0; i < 4; i++) {
                    group.go(() -> assertClosed(
                            () -> {
                                while (true) {
                                    chan.send(1);
                                    sent.incrementAndGet();
                                }
                            },
                            "send on closed channel"));
                }
                int received = chan.receive();
                group.go(chan::close);
                for (int one : chan) {
                    received += one;
                    if (received % 8 == 0) yieldNow(); // or the closer waits for a whole slice of hand-offs
                }
                group.await();
                assertThat(received).isEqualTo(sent.get());
            }
        });
    }

    @OnProcs
    void aTryReceiveThatRacesCloseAndDrainNeverFindsTheChannelEmptyAndOpen() {
        Go.run(() -> {
            for (int round = 0; round < 2000; round++) {
                Chan<Integer> chan = Chan.buffered(1);
                chan.send(1);
                Task<Integer> chosen = async(() -> select(chan.onReceive(), otherwise()));
                chan.close();
                chan.receiveOrNull();
                assertThat(chosen.await()).isZero();
            }
        });
    }

    @OnProcs
    void manySendersAndReceiversLoseAndRepeatNothing() {
        for (int capacity : new int[] {0, 1, 7, 199}) {
            Chan<Integer> chan = Chan.buffered(capacity);
            var counts = new AtomicIntegerArray(1000);
            Go.run(() -> {
                var group = new WaitGroup();
                for (int pair = 0; pair < 4; pair++) {
                    group.go(() -> numbersBelow(1000).forEach(chan::send));
                    group.go(() -> {
                        for (int i = 0; i < 1000; i++) counts.incrementAndGet(chan.receive());
                    });
                }
                group.await();
            });
            assertThat(IntStream.range(0, 1000).map(counts::get).distinct()).containsExactly(4);
        }
    }

    @OnProcs
    void aChannelOfOneSlotOrdersPlainWritesLikeALock() {
        Chan<Boolean> slot = Chan.buffered(1);
        int[] counter = {0};
        Go.run(() -> {
            var group = new WaitGroup();
            for (int i = 0; i < 8; i++) {
                group.go(() -> {
                    for (int round = 0; round < 2000; round++) {
                        slot.send(true);
                        counter[0]++;
                        slot.receive();
                    }
                });
            }
            group.await();
        });
        assertThat(counter[0]).isEqualTo(16_000);
    }

    @OnProcs
    void neitherTheChannelNorItsWaitersKeepADeliveredElement() {
        for (int capacity : new int[] {0, 1}) {
            Chan<Object> chan = Chan.buffered(capacity);
            var receiver = ThreadKind.GOROUTINE
                    .start(() -> {
                        while (chan.receiveOrNull() != null) yieldNow();
                    })
                    .parked();
            var elements = Stream.generate(Object::new)
                    .limit(3)
                    .peek(chan::send)
                    .map(WeakReference::new)
                    .toList();
            Await.collectingUntil(
                    "the elements are collected", () -> elements.stream().allMatch(e -> e.refersTo(null)));
            chan.close();
            receiver.join();
        }
    }

    @Test
    void aNegativeCapacityIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Chan.buffered(-1))
                .withMessage("channel capacity must not be negative, but is -1");
    }

    @Test
    void aNullElementIsRefusedAndTheChannelStillWorks() {
        Chan<String> chan = Chan.buffered(1);
        List<Runnable> sends =
                List.of(() -> chan.send(null), () -> chan.trySend(null), () -> select(chan.onSend(null)));
        for (Runnable send : sends) {
            assertThatNullPointerException().isThrownBy(send::run).withMessageContaining("null elements");
        }
        chan.send("fine");
        assertThat(chan.receive()).isEqualTo("fine");
    }

    private static List<Integer> numbersBelow(int end) {
        return IntStream.range(0, end).boxed().toList();
    }

    private static void assertClosed(Runnable operation, String message) {
        assertThatThrownBy(operation::run)
                .isInstanceOf(ChannelClosedException.class)
                .hasMessage(message);
    }
}
