package dev.gosched.internal.sched;

import static dev.gosched.Go.go;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Chan;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OwnScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which one P runs its goroutines. */
class RunOrderTest {
    private final OwnScheduler oneP = new OwnScheduler(1);
    private final List<Integer> order = new ArrayList<>();
    private final WaitGroup group = new WaitGroup();

    @Test
    void theNewestGoroutineRunsFirstAndTheRestInOrder() {
        oneP.run(() -> {
            spawn(0, 5);
            assertThat(order).as("the spawner keeps running").isEmpty();
            group.await();
        });
        assertThat(order).containsExactly(4, 0, 1, 2, 3);
    }

    @Test
    void aWokenGoroutineRunsAheadOfTheQueue() {
        oneP.run(() -> {
            Chan<Integer> chan = Chan.unbuffered();
            group.go(() -> order.add(chan.receive()));
            yieldNow();
            spawn(0, 3);
            chan.send(9);
            group.await();
        });
        assertThat(order).containsExactly(9, 0, 1, 2);
    }

    @Test
    void closeReadiesItsWaitersNewestFirst() {
        oneP.run(() -> {
            Chan<Integer> chan = Chan.unbuffered();
            for (int i : List.of(0, 1, 2, 3)) {
                group.go(() -> {
                    chan.receiveOrNull();
                    order.add(i);
                });
                yieldNow();
            }
            chan.close();
            group.await();
        });
        assertThat(order).containsExactly(0, 3, 2, 1);
    }

    @Test
    void aFullRingSpillsItsOlderHalfToTheGlobalQueue() {
        oneP.run(() -> {
            spawn(0, 257);
            assertThat(oneP.scheduler().globalQueue()).isZero();
            spawn(257, 258);
            assertThat(oneP.scheduler().globalQueue()).isEqualTo(128);
            group.await();
        });
        assertThat(order).startsWith(257, 128, 129).hasSize(258).doesNotHaveDuplicates();
        assertThat(order.stream().filter(i -> i < 128).toList()).isSorted();
    }

    @Test
    void theGlobalQueueGetsOneTurnInSixtyOne() {
        oneP.run(() -> {
            spawn(0, 200);
            queueGlobally(-1, -2);
            group.await();
        });
        assertThat(order.indexOf(-1)).isBetween(1, 61);
        assertThat(order.indexOf(-2) - order.indexOf(-1)).isEqualTo(61);
    }

    @Test
    void aChainOfHandOffsSharesOneSlice() {
        oneP.run(() -> {
            Chan<Integer> chan = Chan.unbuffered();
            go(() -> chan.forEach(order::add));
            Processor p = oneP.scheduler().processors().getFirst();
            long before = p.slices();
            for (int i = 0; i < 500; i++) chan.send(i);
            assertThat(p.slices()).isEqualTo(before);
            chan.close();
        });
    }

    @Test
    void aYieldGoesBehindLocalAndGlobalWork() {
        oneP.run(() -> {
            spawn(0, 3);
            queueGlobally(3, 4);
            yieldNow();
            assertThat(order).containsExactly(2, 0, 1, 3, 4);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @SuppressWarnings("ThreadPriorityCheck")
    void yieldersTakeTurnsWhicheverWayTheyYield(boolean throughTheJdk) {
        oneP.run(() -> {
            for (int i : List.of(0, 1, 2)) {
                group.go(() -> {
                    for (int round = 0; round < 3; round++) {
                        order.add(i);
                        if (throughTheJdk) Thread.yield();
                        else yieldNow();
                    }
                });
            }
            group.await();
        });
        assertThat(order).containsExactly(2, 0, 1, 2, 0, 1, 2, 0, 1);
    }

    private void spawn(int from, int to) {
        IntStream.range(from, to).forEach(i -> group.go(() -> order.add(i)));
    }

    /** From another thread, while the caller keeps the P. */
    private void queueGlobally(int... numbers) {
        var outsider =
                Thread.ofPlatform().start(() -> IntStream.of(numbers).forEach(i -> oneP.start(() -> order.add(i))));
        Await.busilyUntil("the goroutines are queued", () -> !outsider.isAlive());
    }
}
