package dev.gosched.group;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A new group whose members do equal turns of work until it is closed. */
final class Crew implements AutoCloseable {
    /** What a member does after each turn. */
    enum Habit {
        SPIN,
        YIELD,
        BLOCK
    }

    private static final int STEPS_PER_TURN = 50_000; // about 0.1 ms
    private static final AtomicInteger MADE = new AtomicInteger();

    final CpuGroup group = newGroup();
    private final AtomicLong turns = new AtomicLong();
    private final WaitGroup members = new WaitGroup();
    private volatile boolean closed;

    static CpuGroup newGroup() {
        return CpuGroup.named("group-" + MADE.incrementAndGet());
    }

    static void work(int turns) {
        long x = turns;
        for (long i = 0; i < (long) turns * STEPS_PER_TURN; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        if (x == 0) throw new AssertionError("xorshift never reaches zero");
    }

    Crew weighing(int weight) {
        group.setWeight(weight);
        return this;
    }

    Crew limitedTo(double cores) {
        group.setLimit(cores);
        return this;
    }

    Crew start(int count, Habit habit) {
        group.run(() -> {
            for (int i = 0; i < count; i++) members.go(() -> takeTurns(habit));
        });
        return this;
    }

    private void takeTurns(Habit habit) {
        while (!closed) {
            work(1);
            turns.incrementAndGet();
            switch (habit) {
                case SPIN -> {}
                case YIELD -> Go.yieldNow();
                case BLOCK -> Go.sleep(Duration.ofNanos(1_000));
            }
        }
    }

    long turns() {
        return turns.get();
    }

    void awaitMoreTurns(int count) {
        long target = turns() + count;
        Await.until(group + " has had " + count + " more turns", () -> turns() >= target);
    }

    @Override
    public void close() {
        closed = true;
        group.setLimit(Double.POSITIVE_INFINITY);
        members.await();
    }
}
