package dev.gosched.bench.stress;

import static java.util.stream.Collectors.joining;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.scope.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * A spell of load that ends in stillness, when every account must balance. The thread that finishes it is the watchdog, so
 * that one does nothing which depends on the scheduler.
 */
final class Round {
    private static final long POLL_NANOS = 1_000_000;
    private static final int STEPS_PER_YIELD = 32;

    /** Work with random choices of its own. */
    interface Work {
        void run(SplittableRandom random) throws Exception;
    }

    private record Account(String name, LongSupplier expected, LongSupplier actual) {}

    /** Goroutines that cope with an interrupt at any moment. Guarded by itself. */
    final List<Thread> interruptible = new ArrayList<>();

    final LongAdder operations = new LongAdder();
    volatile boolean isOver;

    private final SplittableRandom seeds;
    private final int goroutinesBefore = Go.goroutineCount();
    private final List<Runnable> starts = new ArrayList<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final List<Account> accounts = new ArrayList<>();

    Round(SplittableRandom seeds) {
        this.seeds = seeds;
    }

    /** Adds goroutines that each do the work once. */
    void go(String name, int count, Work work) {
        for (int i = 0; i < count; i++) {
            Runnable task = tracked(name + " " + i, work);
            starts.add(() -> Go.go(task::run));
        }
    }

    /** Adds goroutines that take a step, with random yields, until the round is over. */
    void repeat(String name, int count, Work step) {
        go(name, count, random -> {
            do {
                step.run(random);
                operations.increment();
                mayYield(random);
            } while (!isOver);
        });
    }

    /** Adds a platform thread that takes a step at random intervals, of at most the given one. */
    void disturb(String name, Duration interval, Work step) {
        Runnable task = tracked(name, random -> {
            do {
                step.run(random);
                long next = System.nanoTime() + random.nextLong(interval.toNanos());
                while (!isOver && next - System.nanoTime() > 0) LockSupport.parkNanos(POLL_NANOS / 2);
            } while (!isOver);
        });
        starts.add(() -> Thread.ofPlatform().daemon().name(name).start(task));
    }

    /** Two counts that must be equal once the round is still. */
    void balance(String name, LongSupplier expected, LongSupplier actual) {
        accounts.add(new Account(name, expected, actual));
    }

    /** For a goroutine that a step starts. */
    Body reporting(Body body) {
        return () -> {
            try {
                body.run();
            } catch (Throwable failure) {
                failures.add(failure);
            }
        };
    }

    static void mayYield(SplittableRandom random) {
        if (random.nextInt(STEPS_PER_YIELD) == 0) Go.yieldNow();
    }

    static void check(String what, long expected, long actual) {
        if (expected != actual) throw new AssertionError(what + ": expected " + expected + ", found " + actual);
    }

    /**
     * Runs the round, and returns its number of operations.
     *
     * @throws AssertionError if anything fails, stalls or is unaccounted for
     */
    long finish(Duration length, Duration patience) throws InterruptedException {
        Thread.ofPlatform().daemon().start(() -> starts.forEach(Runnable::run));
        Thread.sleep(length);
        isOver = true;
        await(running, patience, () -> running.isEmpty() || !failures.isEmpty());
        if (failures.isEmpty())
            await("the goroutines that steps started", patience, () -> Go.goroutineCount() <= goroutinesBefore);
        if (!failures.isEmpty()) throw new AssertionError("the load failed", failures.peek());
        for (Account account : accounts) check(account.name, account.expected.getAsLong(), account.actual.getAsLong());
        return operations.sum();
    }

    /** @param awaited described only if the wait is in vain */
    static void await(Object awaited, Duration patience, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                List<Thread> threads =
                        new ArrayList<>(Thread.getAllStackTraces().keySet());
                threads.addAll(goroutineThreads());
                throw new AssertionError("stalled waiting for " + awaited + "\n" + stacks(threads));
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    static List<Thread> goroutineThreads() {
        return Scope.allFibers().stream().map(Fiber::thread).toList();
    }

    static String stacks(Collection<Thread> threads) {
        return threads.stream()
                .map(thread -> Arrays.stream(thread.getStackTrace())
                        .map(frame -> "\n    " + frame)
                        .collect(joining("", thread + " " + thread.getState(), "\n")))
                .collect(joining());
    }

    private Runnable tracked(String name, Work work) {
        SplittableRandom random = seeds.split();
        running.add(name);
        return () -> {
            try {
                work.run(random);
            } catch (Throwable failure) {
                failures.add(failure);
            } finally {
                running.remove(name);
            }
        };
    }
}
