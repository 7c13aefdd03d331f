package dev.gosched.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list whose links are fields of its nodes, so that adding and removing never allocate. It is circular,
 * so the list itself needs only one field. It is not thread-safe.
 */
@SuppressWarnings({"NullAway", "unchecked"}) // the links of a listed node are never null, and lead to an N
public class Ring<N extends Ring.Node> {
    /** Something that is in at most one ring. */
    public abstract static class Node {
        private @Nullable Node previous;
        private @Nullable Node next;
    }

    private @Nullable Node first;

    public final boolean isEmpty() {
        return first == null;
    }

    public final @Nullable N first() {
        return (N) first;
    }

    public final @Nullable N last() {
        return first == null ? null : (N) first.previous;
    }

    /** Null after the last. */
    public final @Nullable N after(Node node) {
        return node.next == first ? null : (N) node.next;
    }

    /** Counts the nodes one by one. */
    public final int size() {
        int size = 0;
        for (N node = first(); node != null; node = after(node)) size++;
        return size;
    }

    public final void addLast(N added) {
        Node node = added;
        assert node.previous == null : "it is listed already";
        if (first == null) {
            node.previous = node;
            node.next = node;
            first = node;
        } else {
            node.previous = first.previous;
            node.next = first;
            first.previous.next = node;
            first.previous = node;
        }
    }

    public final void addFirst(N node) {
        addLast(node);
        first = node;
    }

    /** Adds the node ahead of a listed one, or last if that is null. */
    public final void addBefore(@Nullable N later, N node) {
        Node head = first;
        if (later != null) first = later;
        addLast(node);
        if (head != null) first = head == later ? node : head;
    }

    /** False if the node was in no ring. It must not be in another. */
    public final boolean remove(Node node) {
        Node previous = node.previous;
        if (previous == null) return false;
        if (previous == node) {
            first = null;
        } else {
            previous.next = node.next;
            node.next.previous = previous;
            if (first == node) first = node.next;
        }
        node.previous = null;
        node.next = null;
        return true;
    }

    public final @Nullable N pollFirst() {
        N node = first();
        if (node != null) remove(node);
        return node;
    }
}
