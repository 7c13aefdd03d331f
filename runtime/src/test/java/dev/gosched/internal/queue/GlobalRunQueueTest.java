package dev.gosched.internal.queue;

import static dev.gosched.internal.queue.Item.range;
import static dev.gosched.internal.queue.LocalRunQueueTest.drain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobalRunQueueTest {
    private final GlobalRunQueue<Item> global = new GlobalRunQueue<>();
    private final LocalRunQueue<Item> local = new LocalRunQueue<>(LocalRunQueue.CAPACITY, global);

    @Test
    void singleItemsAndSpilledBatchesKeepOneOrder() {
        range(0, 100).forEach(global::add);
        range(100, 357).forEach(local::push);
        range(228, 500).forEach(global::add);
        assertThat(global.size()).isEqualTo(500);
        assertThat(drain(global::poll)).isEqualTo(range(0, 500));
        assertThat(global.isEmpty()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 0", "1, 8, 1", "10, 1, 10", "10, 4, 3", "100, 8, 13", "1000, 2, 128"})
    void aShareIsAFairPartAndAtMostHalfARing(int queued, int procs, int share) {
        range(0, queued).forEach(global::add);
        assertThat(global.moveShareTo(local, procs)).isEqualTo(share);
        assertThat(drain(local::poll)).isEqualTo(range(0, share));
        assertThat(global.size()).isEqualTo(queued - share);
    }

    @Test
    void aShareNeverOverfillsTheRing() {
        range(0, LocalRunQueue.CAPACITY).forEach(local::push);
        global.add(new Item(-1));
        assertThat(global.moveShareTo(local, 1)).isZero();
        assertThat(global.poll()).isEqualTo(new Item(-1));
    }

    @Test
    void concurrentProducersEachKeepTheirOrder() {
        int each = 20_000;
        var producers = IntStream.range(0, 3)
                .mapToObj(p -> ThreadKind.PLATFORM.start(() ->
                        IntStream.range(0, each).forEach(i -> global.add(new Item(3 * i + p)))))
                .toList();
        int[] expected = {0, 1, 2};
        for (int received = 0; received < 3 * each; ) {
            Item item = global.poll();
            if (item == null) continue;
            assertThat(item.number).isEqualTo(expected[item.number % 3]);
            expected[item.number % 3] += 3;
            received++;
        }
        producers.forEach(Started::join);
        assertThat(global.poll()).isNull();
    }
}
