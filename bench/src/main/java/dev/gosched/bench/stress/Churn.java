package dev.gosched.bench.stress;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.Timer;
import dev.gosched.sync.WaitGroup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** Goroutines and timers that come and go, each of which must be accounted for. */
final class Churn {
    private static final int MAX_BROOD = 300;
    private static final int TEAM = 8;
    private static final int MAX_STEPS_IN_MONITOR = 20_000;
    private static final int MAX_DELAY_NANOS = 500_000;

    private Churn() {}

    static void cancellation(Round round) {
        var spawned = new LongAdder();
        var ran = new LongAdder();
        round.repeat("spawner", 1, random -> {
            var brood = new WaitGroup();
            int size = random.nextInt(MAX_BROOD);
            for (int i = 0; i < size; i++) brood.go(ran::increment);
            brood.await();
            spawned.add(size);
            round.operations.add(size);
        });
        round.balance("goroutines", spawned::sum, ran::sum);

        Chan<Boolean> silent = Chan.unbuffered();
        var entered = new LongAdder();
        var unwound = new LongAdder();
        Runnable waitForEver = () -> {
            entered.increment();
            try {
                silent.receive();
            } finally {
                unwound.increment();
            }
        };
        round.repeat("canceller", 2, random -> {
            Task<Boolean> task = Go.async(() -> {
                waitForEver.run();
                return true;
            });
            Go.run(() -> {
                for (int i = random.nextInt(4); i > 0; i--) Go.go(waitForEver::run);
                if (random.nextBoolean()) Go.yieldNow();
            });
            task.cancel();
            try {
                throw new AssertionError("a cancelled task gave " + task.await());
            } catch (CancellationException asAsked) {
                // Anything else fails the round.
            }
        });
        round.balance("cancelled goroutines", entered::sum, unwound::sum);
    }

    /**
     * Short lives, each of which meets the JVM's own bookkeeping for a thread. Loading a class gives it a JVMTI state, the
     * JVM unmounts and mounts it around a contended monitor and {@code Object.wait}, and it parks again before it ends.
     */
    @SuppressWarnings("WaitNotInLoop")
    static void lifetimes(Round round) {
        round.repeat("team", 2, random -> {
            var ready = new CountDownLatch(TEAM);
            var ended = new CountDownLatch(TEAM);
            int[] entries = {0};
            for (int i = 0; i < TEAM; i++) {
                int steps = random.nextInt(MAX_STEPS_IN_MONITOR);
                boolean waits = random.nextInt(4) == 0;
                Duration nap = Duration.ofNanos(random.nextInt(MAX_DELAY_NANOS));
                round.start(random, () -> {
                    try {
                        Hogs.loadClass();
                        ready.countDown();
                        ready.await();
                        synchronized (entries) {
                            int before = entries[0];
                            Hogs.compute(steps);
                            entries[0] = before + 1;
                            if (waits) entries.wait(1);
                            else entries.notifyAll();
                        }
                        Thread.sleep(nap);
                    } finally {
                        ended.countDown();
                    }
                });
            }
            ended.await();
            Round.check("entries to a team's monitor", TEAM, entries[0]);
        });
    }

    static void timers(Round round) {
        round.repeat("timer", 3, random -> {
            Chan<Boolean> fired = Chan.buffered(1);
            Timer timer = Go.afterFunc(
                    Duration.ofNanos(random.nextInt(MAX_DELAY_NANOS)),
                    round.reporting(
                            () -> Round.check("room for a timer's one element", 1, fired.trySend(true) ? 1 : 0)));
            Duration nap = Duration.ofNanos(random.nextInt(MAX_DELAY_NANOS));
            long due = System.nanoTime() + nap.toNanos();
            if (random.nextBoolean()) Go.sleep(nap);
            else Thread.sleep(nap);
            Round.check("nanoseconds that a sleep fell short", 0, Math.max(due - System.nanoTime(), 0));
            if (!timer.stop()) fired.receive();
            fired.close(); // so that a timer which fires after all fails
        });
    }

    /** Real file I/O, announced or not, and then computing on with whatever P is left. */
    static void blocking(Round round) {
        round.repeat("file", 2, random -> {
            Path file = Files.createTempFile("gosched-stress", null);
            try {
                long value = random.nextLong();
                if (random.nextBoolean()) Go.blocking(() -> Files.writeString(file, Long.toString(value)));
                else Files.writeString(file, Long.toString(value));
                Round.check("a file's content", value, Long.parseLong(Files.readString(file)));
            } finally {
                Files.delete(file);
            }
            int steps = random.nextInt(1_000_000);
            Go.blocking(() -> Hogs.compute(steps));
            Go.sleep(Duration.ofMillis(1));
        });
    }
}
