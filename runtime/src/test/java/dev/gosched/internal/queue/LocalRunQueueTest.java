package dev.gosched.internal.queue;

import static dev.gosched.internal.queue.Item.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import dev.gosched.testing.Await;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalRunQueueTest {
    private final GlobalRunQueue<Item> global = new GlobalRunQueue<>();
    private final LocalRunQueue<Item> queue = new LocalRunQueue<>(LocalRunQueue.CAPACITY, global);

    @Test
    void theRingReturnsEachItemOnceAndInOrderAtEveryFillLevel() {
        for (int count = 0; count <= LocalRunQueue.CAPACITY; count++) {
            range(0, count).forEach(queue::push);
            assertThat(queue.size()).isEqualTo(count);
            assertThat(queue.isEmpty()).isEqualTo(count == 0);
            assertThat(drain(queue::poll)).isEqualTo(range(0, count));
        }
        assertThat(global.isEmpty()).isTrue();
    }

    @Test
    void nextHoldsTheNewestAndDisplacesToTheTail() {
        queue.push(new Item(0));
        assertThat(queue.pushNext(new Item(1))).isNull();
        assertThat(queue.pushNext(new Item(2))).isEqualTo(new Item(1));
        assertThat(drain(queue::pollNext)).containsExactly(new Item(2));
        assertThat(drain(queue::poll)).isEqualTo(range(0, 2));
    }

    @Test
    void aFullRingSpillsItsOlderHalf() {
        range(0, 257).forEach(queue::push);
        assertThat(drain(global::poll)).isEqualTo(range(0, 128));
        assertThat(drain(queue::poll)).isEqualTo(range(128, 257));
    }

    @Test
    void aThiefTakesTheOlderHalfRoundedUpAndRunsTheLastOfIt() {
        var thief = new LocalRunQueue<>(LocalRunQueue.CAPACITY, global);
        queue.pushNext(new Item(-1));
        assertThat(thief.stealHalfFrom(queue)).isNull();
        for (int count = 1; count <= LocalRunQueue.CAPACITY; count++) {
            int half = (count + 1) / 2;
            range(0, count).forEach(queue::push);
            assertThat(thief.stealHalfFrom(queue)).isEqualTo(new Item(half - 1));
            assertThat(drain(thief::poll)).isEqualTo(range(0, half - 1));
            assertThat(drain(queue::poll)).isEqualTo(range(half, count));
        }
    }

    @Test
    void aDrainedRingKeepsNoStolenItemAlive() {
        var victim = new LocalRunQueue<>(4, global);
        var item = new WeakReference<>(pushNew(victim));
        assertThat(new LocalRunQueue<>(4, global).stealHalfFrom(victim) != null).isTrue();
        assertThat(victim.poll()).isNull();
        Await.collectingUntil("the item is collected", () -> item.refersTo(null));
        assertThat(victim.isEmpty()).as("the ring is still in use").isTrue();
    }

    private static Item pushNew(LocalRunQueue<Item> ring) {
        var item = new Item(0);
        ring.push(item);
        return item;
    }

    @Test
    void aQueueThatAlwaysHoldsSomethingNeverLooksEmpty() {
        queue.pushNext(new Item(0));
        var watching = new CountDownLatch(1);
        var owner = ThreadKind.PLATFORM.start(() -> {
            watching.await();
            for (int i = 0; i < 500_000; i++) {
                queue.pushNext(new Item(1));
                queue.pollNext();
                queue.pushNext(new Item(2));
                queue.poll();
            }
        });
        watching.countDown();
        boolean lookedEmpty = false;
        while (!owner.isDone()) lookedEmpty |= queue.isEmpty();
        owner.join();
        assertThat(lookedEmpty).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, LocalRunQueue.CAPACITY})
    void anOwnerAndThievesTakeEachItemExactlyOnce(int capacity) {
        int count = 300_000;
        var victim = new LocalRunQueue<>(capacity, global);
        var taken = new AtomicIntegerArray(count);
        Consumer<Item> take = item -> {
            if (item != null) taken.incrementAndGet(item.number);
        };
        var stop = new AtomicBoolean();
        Body steal = () -> {
            var own = new LocalRunQueue<>(capacity, global);
            while (!stop.get()) {
                take.accept(own.stealHalfFrom(victim));
                take.accept(victim.pollNext());
                global.moveShareTo(own, 3);
                drain(own::poll).forEach(take);
            }
        };
        var thieves = List.of(ThreadKind.PLATFORM.start(steal), ThreadKind.PLATFORM.start(steal));
        for (int i = 0; i < count; i++) {
            if (i % 2 == 0) victim.push(new Item(i));
            else victim.pushNext(new Item(i));
            if (i % 3 == 0) take.accept(victim.poll());
        }
        stop.set(true);
        thieves.forEach(Started::join);
        Stream.of(drain(victim::pollNext), drain(victim::poll), drain(global::poll))
                .flatMap(List::stream)
                .forEach(take);
        assertThat(IntStream.range(0, count).map(taken::get).distinct()).containsExactly(1);
    }

    static <T> List<T> drain(Supplier<T> source) {
        return Stream.generate(source).takeWhile(Objects::nonNull).toList();
    }
}
