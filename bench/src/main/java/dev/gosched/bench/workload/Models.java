package dev.gosched.bench.workload;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Work that uses only the JDK's threads and locks, so that every {@link Model} runs the very same code. */
public final class Models {
    private final Model model = Model.chosen();

    private interface Task {
        long run(int index) throws Exception;
    }

    public void startInBatches(Run run) throws Exception {
        int tasks = run.get("tasks");
        int batches = run.share(tasks * tasks);
        long operations = (long) tasks * tasks * batches;
        run.check(operations, time(run, tasks, operations, _ -> {
            long ran = 0;
            for (int i = 0; i < batches; i++) {
                ran += sum(tasks, _ -> 1);
            }
            return ran;
        }));
    }

    public void takeTurns(Run run) throws Exception {
        var turns = new Semaphore[2 * run.get("pairs")];
        Arrays.setAll(turns, i -> new Semaphore(i % 2));
        int each = run.share(turns.length);
        long operations = (long) each * turns.length;
        run.check(operations, time(run, turns.length, operations, index -> {
            int taken = 0;
            for (; taken < each; taken++) {
                turns[index].acquire();
                turns[index ^ 1].release();
            }
            return taken;
        }));
    }

    public void computeInParallel(Run run) throws Exception {
        long seed = run.n();
        run.check(run.n() * Payload.crunch(seed), time(run, run.n(), run.n(), _ -> Payload.crunch(seed)));
    }

    private long time(Run run, int tasks, long operations, Task task) throws Exception {
        var total = new long[1];
        model.runAndWait(() -> {
            run.start();
            total[0] = sum(tasks, task);
            run.stop(operations);
        });
        return total[0];
    }

    /** Starts the tasks, waits for them, and adds up their results. */
    private long sum(int tasks, Task task) throws InterruptedException {
        var results = new long[tasks];
        var done = new CountDownLatch(tasks);
        for (int i = 0; i < tasks; i++) {
            int index = i;
            model.start(() -> {
                try {
                    results[index] = task.run(index);
                } finally {
                    done.countDown();
                }
            });
        }
        done.await();
        return Arrays.stream(results).sum();
    }
}
