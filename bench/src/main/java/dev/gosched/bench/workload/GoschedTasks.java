package dev.gosched.bench.workload;

import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.go;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static dev.gosched.bench.workload.Scheduler.GOSCHED;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Timer;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.WaitGroup;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;

/** gosched: starting, parking, yielding, locking and timers. */
public final class GoschedTasks {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    public void spawn(Run run) throws Exception {
        var ran = new boolean[run.n()];
        GOSCHED.main(run, () -> {
            run.start();
            var done = waitGroup(ran.length);
            for (int i = 0; i < ran.length; i++) {
                int id = i;
                go(() -> {
                    ran[id] = true;
                    done.done();
                });
            }
            done.await();
            run.stop(ran.length);
        });
        run.check(ran.length, Payload.count(ran));
    }

    public void yielding(Run run) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        long yields = timeTasks(run, tasks, each, _ -> {
            int count = 0;
            for (; count < each; count++) {
                yieldNow();
            }
            return count;
        });
        run.check((long) tasks * each, yields);
    }

    public void mutex(Run run) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        var mutex = new Mutex();
        var counter = new long[1];
        timeTasks(run, tasks, each, _ -> {
            for (int i = 0; i < each; i++) {
                mutex.lock();
                try {
                    counter[0]++;
                } finally {
                    mutex.unlock();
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
                sleep(MILLISECOND);
            }
            return System.nanoTime() - start >= sleeps * MILLISECOND.toNanos() ? 1 : 0;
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
        GOSCHED.main(run, () -> {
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
        GOSCHED.main(run, () -> {
            run.start();
            for (int i = 0; i < batches; i++) {
                parkThenRelease(tasks, released, () -> {});
            }
            run.stop((long) tasks * batches);
        });
        run.check((long) tasks * batches, released.get());
    }

    public void timers(Run run) throws Exception {
        var timers = new Timer[run.n()];
        GOSCHED.main(run, () -> Arrays.setAll(timers, i -> afterFunc(Payload.farOff(i), () -> {})));
        int tasks = run.get("tasks");
        int each = timers.length / tasks;
        long resets = timeTasks(run, tasks, each, task -> {
            int pending = 0;
            for (int i = 0; i < each; i++) {
                pending += timers[task * each + Payload.scatter(i, each)].reset(Payload.farOff(i)) ? 1 : 0;
            }
            return pending;
        });
        run.check((long) tasks * each, resets);
        run.check(timers.length, Arrays.stream(timers).filter(Timer::stop).count());
    }

    static WaitGroup waitGroup(int count) {
        var group = new WaitGroup();
        group.add(count);
        return group;
    }

    /** Times goroutines that each do the same number of operations, and sums their results. */
    static long timeTasks(Run run, int tasks, int operationsEach, IntToLongFunction task) throws Exception {
        var results = new long[tasks];
        GOSCHED.main(run, () -> {
            run.start();
            var done = waitGroup(tasks);
            for (int i = 0; i < tasks; i++) {
                int id = i;
                go(() -> {
                    results[id] = task.applyAsLong(id);
                    done.done();
                });
            }
            done.await();
            run.stop((long) tasks * operationsEach);
        });
        return Arrays.stream(results).sum();
    }

    private static void parkThenRelease(int tasks, AtomicLong released, Runnable whileParked) {
        Chan<Boolean> gate = Chan.unbuffered();
        var waiting = waitGroup(tasks);
        var done = waitGroup(tasks);
        Body body = () -> {
            waiting.done();
            gate.receiveOrNull();
            released.incrementAndGet();
            done.done();
        };
        for (int i = 0; i < tasks; i++) {
            go(body);
        }
        waiting.await();
        whileParked.run();
        gate.close();
        done.await();
    }
}
