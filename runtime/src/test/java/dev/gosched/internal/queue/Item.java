package dev.gosched.internal.queue;

import java.util.List;
import java.util.stream.IntStream;

/** A numbered item for the run queues. */
final class Item extends GlobalRunQueue.Item {
    final int number;

    Item(int number) {
        this.number = number;
    }

    static List<Item> range(int from, int to) {
        return IntStream.range(from, to).mapToObj(Item::new).toList();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Item item && item.number == number;
    }

    @Override
    public int hashCode() {
        return number;
    }

    @Override
    public String toString() {
        return Integer.toString(number);
    }
}
