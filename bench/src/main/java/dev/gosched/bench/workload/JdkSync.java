package dev.gosched.bench.workload;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntToLongFunction;

/** The JDK: what a program would use in place of the sync package. It has nothing like a context or a select. */
public final class JdkSync extends Locks {
    @Override
    Lock newLock() {
        return new ReentrantLock();
    }

    @Override
    ReadWriteLock newReadWriteLock() {
        return new ReentrantReadWriteLock();
    }

    @Override
    long timeTasks(Run run, int tasks, int operationsEach, IntToLongFunction task) throws Exception {
        return JdkTasks.timeTasks(run, tasks, operationsEach, task::applyAsLong);
    }

    public void addDone(Run run) throws Exception {
        var phaser = new Phaser(1);
        timeShares(run, each -> {
            for (int i = 0; i < each; i++) {
                phaser.register();
                phaser.arriveAndDeregister();
            }
            return each;
        });
        phaser.arriveAndAwaitAdvance();
    }

    public void once(Run run) throws Exception {
        var onces = new CheckedTwice[run.n()];
        Arrays.setAll(onces, _ -> new CheckedTwice());
        run.check(onces.length, timeTasks(run, run.get("tasks"), onces.length, _ -> {
            var ran = new int[1];
            Runnable body = () -> ran[0]++;
            for (CheckedTwice once : onces) {
                once.run(body);
            }
            return ran[0];
        }));
    }

    /** Fair, as the others are. */
    public void semaphore(Run run) throws Exception {
        var semaphore = new Semaphore(2, true);
        timeShares(run, each -> {
            for (int i = 0; i < each; i++) {
                semaphore.acquireUninterruptibly(1 + (i & 1));
                semaphore.release(1 + (i & 1));
            }
            return each;
        });
        run.check(2, semaphore.availablePermits());
    }

    public void errGroup(Run run) throws Exception {
        var ran = new boolean[run.n()];
        Semaphore slots = run.get("limit") < 0 ? null : new Semaphore(run.get("limit"));
        Scheduler.JDK.main(run, () -> {
            run.start();
            try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int i = 0; i < ran.length; i++) {
                    int id = i;
                    if (slots != null) slots.acquire();
                    executor.execute(() -> {
                        ran[id] = true;
                        if (slots != null) slots.release();
                    });
                }
            }
            run.stop(ran.length);
        });
        run.check(ran.length, Payload.count(ran));
    }

    public void singleFlight(Run run) throws Exception {
        var flights = new ConcurrentHashMap<String, CompletableFuture<Integer>>();
        timeShares(run, each -> {
            long sum = 0;
            for (int i = 0; i < each; i++) {
                var own = new CompletableFuture<Integer>();
                CompletableFuture<Integer> other = flights.putIfAbsent("key", own);
                if (other == null) {
                    flights.remove("key", own);
                    own.complete(1);
                }
                sum += (other == null ? own : other).join();
            }
            return sum;
        });
    }

    public void pool(Run run) throws Exception {
        var pool = new ConcurrentLinkedQueue<int[]>();
        timeShares(run, each -> {
            long exclusive = 0;
            for (int i = 0; i < each; i++) {
                int[] item = pool.poll();
                if (item == null) item = new int[64];
                exclusive += ++item[0];
                item[0] = 0;
                pool.add(item);
            }
            return exclusive;
        });
    }

    public void timerStop(Run run) throws Exception {
        try (var timers = new ScheduledThreadPoolExecutor(1)) {
            timers.setRemoveOnCancelPolicy(true);
            timeShares(run, each -> {
                long stopped = 0;
                for (int i = 0; i < each; i++) {
                    stopped += timers.schedule(() -> {}, 1, TimeUnit.HOURS).cancel(false) ? 1 : 0;
                }
                return stopped;
            });
        }
    }

    /** Double-checked locking. */
    private static final class CheckedTwice {
        private volatile boolean done;

        void run(Runnable body) {
            if (done) return;
            synchronized (this) {
                if (!done) body.run();
                done = true;
            }
        }
    }
}
