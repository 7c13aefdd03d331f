package dev.gosched.bench.stress;

import static java.util.stream.Collectors.joining;

import dev.gosched.Body;
import dev.gosched.Go;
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

    /** The threads of the goroutines and plain virtual threads that {@link #start} has begun, until they end. */
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    final LongAdder operations = new LongAdder();

    /** Classes that stay loaded for as long as the round lasts. */
    final Queue<Class<?>> kept = new ConcurrentLinkedQueue<>();

    volatile boolean isOver;

    private final SplittableRandom seeds;
    private final boolean hasPlainThreads;
    private final int goroutinesBefore = Go.goroutineCount();
    private final List<Runnable> starts = new ArrayList<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final List<Account> accounts = new ArrayList<>();

    /** @param hasPlainThreads whether about half of what would be goroutines are plain virtual threads instead */
    Round(SplittableRandom seeds, boolean hasPlainThreads) {
        this.seeds = seeds;
        this.hasPlainThreads = hasPlainThreads;
    }

    /** Starts a goroutine or a plain virtual thread now. If it fails, so does the round. */
    void start(SplittableRandom random, Body body) {
        Runnable task = () -> {
            threads.add(Thread.currentThread());
            runReporting(body);
            threads.remove(Thread.currentThread());
        };
        if (hasPlainThreads && random.nextBoolean()) Thread.startVirtualThread(task);
        else Go.go(task::run);
    }

    /** Adds goroutines that each do the work once. */
    void go(String name, int count, Work work) {
        for (int i = 0; i < count; i++) {
            Runnable task = tracked(name + " " + i, work);
            starts.add(() -> start(seeds, task::run));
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
        return () -> runReporting(body);
    }

    private void runReporting(Body body) {
        try {
            body.run();
        } catch (Throwable failure) {
            failures.add(failure);
        }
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
        await(running, patience, threads, () -> running.isEmpty() || !failures.isEmpty());
        if (failures.isEmpty())
            await(
                    "the goroutines that steps started",
                    patience,
                    threads,
                    () -> Go.goroutineCount() <= goroutinesBefore);
        if (!failures.isEmpty()) throw new AssertionError("the load failed", failures.peek());
        for (Account account : accounts) check(account.name, account.expected.getAsLong(), account.actual.getAsLong());
        return operations.sum();
    }

    /** If the wait is in vain, describes what was awaited, the suspects and every platform thread. */
    static void await(Object awaited, Duration patience, Set<Thread> suspects, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                List<Thread> threads =
                        new ArrayList<>(Thread.getAllStackTraces().keySet());
                threads.addAll(suspects);
                throw new AssertionError("stalled waiting for " + awaited + "\n" + stacks(threads));
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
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
            runReporting(() -> work.run(random));
            running.remove(name);
        };
    }
}
