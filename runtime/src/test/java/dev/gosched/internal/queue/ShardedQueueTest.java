package dev.gosched.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShardedQueueTest {
    private static final int SHARDS = 8;

    private final ShardedQueue<Item> queue = new ShardedQueue<>(64);

    @Test
    void threadsAreSpreadOverTheShards() {
        assertThat(IntStream.range(0, 100).mapToObj(queue::shard).distinct()).hasSize(SHARDS);
    }

    @Test
    void eachSubmittersItemsLeaveInOrderAndAreCounted() {
        for (Item item : Item.range(0, 100)) queue.shard(item.number % 10).add(item);
        var ring = new LocalRunQueue<>(LocalRunQueue.CAPACITY, queue.shard(0));
        List<Item> left = new ArrayList<>();
        for (int turn = 0; queue.size() > 0; turn++) {
            if (turn % 3 == 0) queue.moveShareTo(ring, 4, turn);
            else left.add(queue.poll(turn));
            for (Item item; (item = ring.poll()) != null; ) left.add(item);
            assertThat(queue.departures()).isEqualTo(left.size()).isEqualTo(100 - queue.size());
        }
        for (int submitter = 0; submitter < 10; submitter++) {
            int own = submitter;
            assertThat(left.stream().map(item -> item.number).filter(number -> number % 10 == own))
                    .hasSize(10)
                    .isSorted();
        }
    }

    @Test
    void aFloodedShardHoldsUpNoOther() {
        for (Item item : Item.range(1, 100)) queue.shard(0).add(item);
        queue.shard(SHARDS - 1).add(new Item(0));
        assertThat(IntStream.range(0, SHARDS).mapToObj(queue::poll)).contains(new Item(0));
    }
}
