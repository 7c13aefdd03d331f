package dev.gosched.testkit.jdk;

import static dev.gosched.testkit.jdk.Threads.check;
import static dev.gosched.testkit.jdk.Threads.together;
import static dev.gosched.testkit.jdk.Threads.twice;

import dev.gosched.testkit.jdk.Threads.Action;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Races on fields, atomics and collections. */
@SuppressWarnings({"NonAtomicVolatileUpdate", "JdkObsolete"})
final class RaceBugs {
    private RaceBugs() {}

    private static final class Fields {
        int plain;
        volatile int count;
        volatile boolean published;
        volatile boolean firstWants;
        volatile boolean secondWants;
        volatile boolean firstYields;
        volatile Object instance;
    }

    static void plainIncrement(boolean repaired) throws Exception {
        var shared = new Fields();
        Action add = () -> {
            for (int i = 0; i < 10; i++) shared.plain++;
        };
        twice(
                !repaired
                        ? add
                        : () -> {
                            synchronized (shared) {
                                add.run();
                            }
                        });
        check(shared.plain == 20, "an increment was lost");
    }

    static void volatileIncrement(boolean repaired) throws Exception {
        var shared = new Fields();
        twice(
                !repaired
                        ? () -> shared.count++
                        : () -> {
                            synchronized (shared) {
                                shared.count++;
                            }
                        });
        check(shared.count == 2, "an increment was lost");
    }

    static void atomicCheckThenAct(boolean repaired) throws Exception {
        var seats = new AtomicInteger(1);
        twice(() -> {
            if (repaired) seats.compareAndSet(1, 0);
            else if (seats.get() > 0) seats.decrementAndGet();
        });
        check(seats.get() == 0, "a seat was sold twice");
    }

    static void containsThenPut(boolean repaired) throws Exception {
        Map<String, Integer> sessions = new ConcurrentHashMap<>();
        var opened = new AtomicInteger();
        twice(() -> {
            if (repaired) sessions.computeIfAbsent("ann", _ -> opened.incrementAndGet());
            else if (!sessions.containsKey("ann")) sessions.put("ann", opened.incrementAndGet());
        });
        check(opened.get() == 1, "two sessions were opened");
    }

    static void isEmptyThenRemove(boolean repaired) throws Exception {
        Queue<String> jobs = new LinkedBlockingQueue<>(List.of("job"));
        twice(() -> {
            if (repaired) jobs.poll();
            else if (!jobs.isEmpty()) jobs.remove();
        });
    }

    static void lazyInitCheckedOnce(boolean repaired) throws Exception {
        var holder = new Fields();
        var made = new AtomicInteger();
        twice(() -> {
            if (holder.instance != null) return;
            synchronized (holder) {
                if (!repaired || holder.instance == null) holder.instance = made.incrementAndGet();
            }
        });
        check(made.get() == 1, "the singleton was made twice");
    }

    static void flagSetBeforeData(boolean repaired) throws Exception {
        var shared = new Fields();
        Action publish = () -> {
            if (!repaired) shared.published = true;
            shared.count = 42;
            shared.published = true;
        };
        together(publish, () -> check(!shared.published || shared.count == 42, "the data was not there yet"));
    }

    /** Peterson's lock is right only if each side says that it wants the lock before it gives way. */
    static void petersonWritesSwapped(boolean repaired) throws Exception {
        var lock = new Fields();
        var inside = new AtomicInteger();
        Action work = () -> {
            check(inside.incrementAndGet() == 1, "both are inside");
            inside.decrementAndGet();
        };
        Action first = () -> {
            if (repaired) lock.firstWants = true;
            lock.firstYields = true;
            if (!repaired) lock.firstWants = true;
            while (lock.secondWants && lock.firstYields) Thread.onSpinWait();
            try {
                work.run();
            } finally {
                lock.firstWants = false;
            }
        };
        together(first, () -> {
            lock.secondWants = true;
            lock.firstYields = false;
            while (lock.firstWants && !lock.firstYields) Thread.onSpinWait();
            try {
                work.run();
            } finally {
                lock.secondWants = false;
            }
        });
    }

    private static final class Node {
        volatile Node next;
    }

    private static final class Stack {
        private final AtomicReference<Node> top = new AtomicReference<>();

        void push(Node node) {
            do {
                node.next = top.get();
            } while (!top.compareAndSet(node.next, node));
        }

        Node pop() {
            while (true) {
                Node node = top.get();
                if (node == null || top.compareAndSet(node, node.next)) return node;
            }
        }
    }

    /** A node that is popped and pushed again makes another's compare-and-set succeed on a stack that has changed. */
    static void aba(boolean repaired) throws Exception {
        var stack = new Stack();
        for (int i = 0; i < 3; i++) stack.push(new Node());
        together(stack::pop, () -> {
            Node first = stack.pop();
            stack.pop();
            stack.push(repaired ? new Node() : first);
        });
        int left = 0;
        while (stack.pop() != null) left++;
        check(left == 1, "a popped node came back");
    }

    static void boundsInTwoAtomics(boolean repaired) throws Exception {
        var lower = new AtomicInteger(0);
        var upper = new AtomicInteger(10);
        var guard = new Object();
        Action raise = () -> {
            synchronized (repaired ? guard : lower) {
                if (upper.get() >= 6) lower.set(6);
            }
        };
        together(raise, () -> {
            synchronized (repaired ? guard : upper) {
                if (lower.get() <= 4) upper.set(4);
            }
        });
        check(lower.get() <= upper.get(), "the bounds crossed");
    }

    static void retainAfterLastRelease(boolean repaired) throws Exception {
        var references = new AtomicInteger(1);
        var frees = new AtomicInteger();
        Action release = () -> {
            if (references.decrementAndGet() == 0) frees.incrementAndGet();
        };
        together(release, () -> {
            boolean retained = repaired
                    ? references.compareAndSet(1, 2)
                    : references.get() > 0 && references.incrementAndGet() > 0;
            if (retained) release.run();
        });
        check(frees.get() == 1, "it was freed twice");
    }

    static void iteratingASynchronizedList(boolean repaired) throws Exception {
        List<String> listeners = Collections.synchronizedList(new ArrayList<>(List.of("a", "b")));
        together(() -> listeners.add("c"), () -> {
            for (String listener : repaired ? new ArrayList<>(listeners) : listeners)
                check(!listener.isEmpty(), "no name");
        });
    }

    static void vectorSizeThenGet(boolean repaired) throws Exception {
        var items = new Vector<>(List.of("a", "b"));
        together(() -> items.remove(0), () -> {
            String last = repaired ? items.lastElement() : items.get(items.size() - 1);
            check(last.equals("b"), "the wrong item");
        });
    }
}
