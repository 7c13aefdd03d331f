package dev.gosched.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StealOrderTest {
    @Test
    void everyStartAndStrideVisitsEachPOnce() {
        for (int count = 1; count <= 40; count++) {
            var order = new StealOrder(count);
            for (int random = 0; random < count * count; random++) {
                assertThat(new HashSet<>(visits(order, random, count))).hasSize(count);
            }
        }
    }

    @Test
    void theLargestNumbersDoNotOverflow() {
        int count = 32_767;
        assertThat(visits(new StealOrder(count), Integer.MAX_VALUE, count).stream()
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, count).boxed().toList());
    }

    @Test
    void bothTheStartAndTheStrideVary() {
        var order = new StealOrder(8);
        assertThat(IntStream.range(0, 1000)
                        .mapToObj(random -> visits(order, random, 8))
                        .distinct())
                .as("8 starts and 4 strides")
                .hasSize(32);
    }

    private static List<Integer> visits(StealOrder order, int random, int count) {
        return IntStream.range(0, count)
                .mapToObj(step -> order.visit(random, step))
                .toList();
    }
}
