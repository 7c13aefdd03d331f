package dev.gosched.bench.workload;

import static dev.gosched.bench.workload.Scheduler.JDK;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** JDK virtual threads: starting, parking, yielding, locking, timers and the parallel sort. */
public final class JdkTasks {
    interface Task {
        long run(int id) throws InterruptedException;
    }

    public void spawn(Run run) throws Exception {
        var ran = new boolean[run.n()];
        JDK.main(run, () -> {
            run.start();
            var done = new CountDownLatch(ran.length);
            for (int i = 0; i < ran.length; i++) {
                int id = i;
                Thread.startVirtualThread(() -> {
                    ran[id] = true;
                    done.countDown();
                });
            }
            done.await();
            run.stop(ran.length);
        });
        run.check(ran.length, Payload.count(ran));
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding is what is measured.
    public void yielding(Run run) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        long yields = timeTasks(run, tasks, each, _ -> {
            int count = 0;
            for (; count < each; count++) {
                Thread.yield();
            }
            return count;
        });
        run.check((long) tasks * each, yields);
    }

    public void mutex(Run run) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        var lock = new ReentrantLock();
        var counter = new long[1];
        timeTasks(run, tasks, each, _ -> {
            for (int i = 0; i < each; i++) {
                lock.lock();
                try {
                    counter[0]++;
                } finally {
                    lock.unlock();
                }
            }
            return 0;
        });
        run.check((long) tasks * each, counter[0]);
    }

    public void sleeping(Run run) throws Exception {
        int sleeps = run.get("sleeps");
        long sleptEnough = timeTasks(run, run.n(), sleeps, _ -> {
            long start = System.nanoTime();
            for (int i = 0; i < sleeps; i++) {
                Thread.sleep(1);
            }
            return System.nanoTime() - start >= MILLISECONDS.toNanos(sleeps) ? 1 : 0;
        });
        run.check(run.n(), sleptEnough);
    }

    public void fanOut(Run run) throws Exception {
        long seed = run.n();
        run.check(run.n() * Payload.crunch(seed), timeTasks(run, run.n(), 1, _ -> Payload.crunch(seed)));
    }

    public void parked(Run run) throws Exception {
        Payload.noteEmptyHeap();
        var released = new AtomicLong();
        JDK.main(run, () -> {
            run.start();
            parkThenRelease(run.n(), released, () -> {
                run.stop(run.n());
                run.check(0, released.get());
                Payload.reportRetained(run);
            });
        });
        run.check(run.n(), released.get());
    }

    public void blockOnce(Run run) throws Exception {
        int tasks = run.get("tasks");
        int batches = run.share(tasks);
        var released = new AtomicLong();
        JDK.main(run, () -> {
            run.start();
            for (int i = 0; i < batches; i++) {
                parkThenRelease(tasks, released, () -> {});
            }
            run.stop((long) tasks * batches);
        });
        run.check((long) tasks * batches, released.get());
    }

    /** The JDK cannot move a timer, so a reset is a cancellation and a new one. */
    public void timers(Run run) throws Exception {
        try (var clock = new ScheduledThreadPoolExecutor(1)) {
            clock.setRemoveOnCancelPolicy(true);
            clock.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
            var timers = new Future<?>[run.n()];
            Arrays.setAll(timers, i -> schedule(clock, i));
            int tasks = run.get("tasks");
            int each = timers.length / tasks;
            long resets = timeTasks(run, tasks, each, task -> {
                int pending = 0;
                for (int i = 0; i < each; i++) {
                    int index = task * each + Payload.scatter(i, each);
                    pending += timers[index].cancel(false) ? 1 : 0;
                    timers[index] = schedule(clock, i);
                }
                return pending;
            });
            run.check((long) tasks * each, resets);
            run.check(timers.length, clock.shutdownNow().size());
        }
    }

    private static Future<?> schedule(ScheduledThreadPoolExecutor clock, int index) {
        return clock.schedule(() -> {}, Payload.farOff(index).toMillis(), MILLISECONDS);
    }

    public void sort(Run run) throws Exception {
        var data = new MergeSort(run.n());
        JDK.main(run, () -> {
            run.start();
            sortRange(data, 0, run.n());
            run.stop(run.n());
        });
        data.check(run);
    }

    private static void sortRange(MergeSort data, int from, int to) throws InterruptedException {
        if (to - from <= MergeSort.GRAIN) {
            data.sort(from, to);
            return;
        }
        int middle = (from + to) >>> 1;
        Work sortLeft = () -> sortRange(data, from, middle);
        Thread left = Thread.startVirtualThread(sortLeft.unchecked());
        sortRange(data, middle, to);
        left.join();
        data.merge(from, middle, to);
    }

    /** Times threads that each do the same number of operations, and sums their results. */
    static long timeTasks(Run run, int tasks, int operationsEach, Task task) throws Exception {
        var results = new long[tasks];
        JDK.main(run, () -> {
            run.start();
            var done = new CountDownLatch(tasks);
            for (int i = 0; i < tasks; i++) {
                int id = i;
                JDK.start(() -> {
                    results[id] = task.run(id);
                    done.countDown();
                });
            }
            done.await();
            run.stop((long) tasks * operationsEach);
        });
        return Arrays.stream(results).sum();
    }

    private static void parkThenRelease(int tasks, AtomicLong released, Runnable whileParked)
            throws InterruptedException {
        var gate = new CountDownLatch(1);
        var waiting = new CountDownLatch(tasks);
        var done = new CountDownLatch(tasks);
        Work task = () -> {
            waiting.countDown();
            gate.await();
            released.incrementAndGet();
            done.countDown();
        };
        Runnable body = task.unchecked();
        for (int i = 0; i < tasks; i++) {
            Thread.startVirtualThread(body);
        }
        waiting.await();
        whileParked.run();
        gate.countDown();
        done.await();
    }
}
