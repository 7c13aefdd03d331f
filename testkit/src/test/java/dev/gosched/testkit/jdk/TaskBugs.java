package dev.gosched.testkit.jdk;

import static dev.gosched.testkit.jdk.Threads.check;
import static dev.gosched.testkit.jdk.Threads.together;
import static dev.gosched.testkit.jdk.Threads.twice;

import dev.gosched.testkit.jdk.Threads.Action;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Mistakes in handing work from one thread to another. */
final class TaskBugs {
    private TaskBugs() {}

    static void onePillForTwoConsumers(boolean repaired) throws Exception {
        BlockingQueue<String> jobs = new ArrayBlockingQueue<>(1);
        Action consumer = () -> {
            while (!jobs.take().equals("stop")) {}
        };
        together(consumer, consumer, () -> {
            jobs.put("job");
            for (int pills = repaired ? 2 : 1; pills > 0; pills--) jobs.put("stop");
        });
    }

    static void startOrderTakenForRunOrder(boolean repaired) throws Exception {
        Queue<String> log = new ConcurrentLinkedQueue<>();
        var first = new Thread(() -> log.add("first"));
        var second = new Thread(() -> log.add("second"));
        first.start();
        if (repaired) first.join();
        second.start();
        first.join();
        second.join();
        check(List.copyOf(log).equals(List.of("first", "second")), "they ran out of order");
    }

    static void taskWaitsForItsOwnPool(boolean repaired) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(repaired ? 2 : 1);
        try {
            pool.submit(() -> pool.submit(() -> "inner").get()).get();
        } finally {
            pool.shutdown();
        }
    }

    static void countDownBeforeTheResult(boolean repaired) throws Exception {
        var done = new CountDownLatch(1);
        var result = new AtomicInteger();
        Action worker = () -> {
            if (!repaired) done.countDown();
            result.set(42);
            done.countDown();
        };
        together(worker, () -> {
            done.await();
            check(result.get() == 42, "the result was not there yet");
        });
    }

    static void barrierMissingBetweenRounds(boolean repaired) throws Exception {
        var barrier = new CyclicBarrier(2);
        var total = new AtomicInteger();
        var wrongSums = new AtomicInteger();
        twice(() -> {
            for (int round = 1; round <= 2; round++) {
                total.incrementAndGet();
                barrier.await();
                if (total.get() != 2 * round) wrongSums.incrementAndGet();
                if (repaired) barrier.await();
            }
        });
        check(wrongSums.get() == 0, "the rounds overlapped");
    }

    static void submitRacesWithShutdown(boolean repaired) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        together(pool::shutdown, () -> {
            try {
                if (!pool.isShutdown()) pool.execute(() -> {});
            } catch (RejectedExecutionException tooLate) {
                if (!repaired) throw tooLate;
            }
        });
    }

    static void joinsTheWrongStage(boolean repaired) throws Exception {
        var saved = new AtomicBoolean();
        var loaded = new CompletableFuture<String>();
        CompletableFuture<Void> stored = loaded.thenRun(() -> saved.set(true));
        together(() -> loaded.complete("row"), () -> {
            (repaired ? stored : loaded).join();
            check(saved.get(), "the row was not saved yet");
        });
    }

    /** Whoever finds the mailbox idle empties it. A message can arrive just before the one at work goes idle. */
    static void mailboxGoesIdleTooSoon(boolean repaired) throws Exception {
        Queue<String> mailbox = new ConcurrentLinkedQueue<>();
        var busy = new AtomicBoolean();
        twice(() -> {
            mailbox.add("message");
            while (!mailbox.isEmpty() && busy.compareAndSet(false, true)) {
                while (mailbox.poll() != null) {}
                busy.set(false);
                if (!repaired) break;
            }
        });
        check(mailbox.isEmpty(), "a message was never handled");
    }
}
