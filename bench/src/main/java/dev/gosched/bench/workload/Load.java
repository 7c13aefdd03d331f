package dev.gosched.bench.workload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The tasks of one load of the policy suite. A platform thread drives it, so it ends even if tasks starve. */
public final class Load {
    private static final Duration TICK = Duration.ofMillis(10);

    private final Scheduler scheduler;
    private final Run run;
    private final AtomicInteger started = new AtomicInteger();
    private final Semaphore ended = new Semaphore(0);
    private final long begin;
    private long mostThreads;
    private volatile boolean stopped;

    /** Warms up the arithmetic and the scheduler, and begins the timed part. */
    Load(Scheduler scheduler, Run run) throws InterruptedException {
        this.scheduler = scheduler;
        this.run = run;
        Arithmetic.warmUp();
        for (int i = 0; i < 2 * scheduler.procs(); i++) {
            start(() -> Arithmetic.perform(run.steps(30_000)));
        }
        awaitTasks();
        mostThreads = threads();
        run.start();
        begin = System.nanoTime();
    }

    /** What Linux says of this process under a key of {@code /proc/self/status}. */
    public static String status(String key) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(key + ":"))
                .findFirst()
                .orElseThrow()
                .split("\\s+", -1)[1];
    }

    void start(Work task) {
        started.incrementAndGet();
        scheduler.start(() -> {
            task.run();
            ended.release();
        });
    }

    /** Starts a task that does some work, and records the time from now until its end. */
    void request(long steps, Latencies delays) {
        long sent = System.nanoTime();
        start(() -> {
            Arithmetic.perform(steps);
            delays.add(System.nanoTime() - sent);
        });
    }

    /** Performs an action every 10 ms until a condition holds, and keeps count of the OS threads. */
    void tickUntil(BooleanSupplier done, Runnable action) {
        do {
            action.run();
            LockSupport.parkNanos(TICK.toNanos());
            mostThreads = Math.max(mostThreads, threads());
        } while (!done.getAsBoolean());
    }

    void waitUntil(BooleanSupplier done) {
        tickUntil(done, () -> {});
    }

    /** A condition that holds once this much time has passed from now. */
    static BooleanSupplier after(Duration duration) {
        long end = System.nanoTime() + duration.toNanos();
        return () -> System.nanoTime() - end >= 0;
    }

    long elapsedNanos() {
        return System.nanoTime() - begin;
    }

    boolean isStopped() {
        return stopped;
    }

    /** Tells the tasks to stop, waits for them, and reports what the process used. */
    void finish() throws InterruptedException, IOException {
        run.stop(1);
        stopped = true;
        awaitTasks();
        run.report(Metric.CORES, run.cores());
        run.report(Metric.THREADS, (double) mostThreads);
        run.report(Metric.RESIDENT, Long.parseLong(status("VmHWM")) / 1024.0);
    }

    private void awaitTasks() throws InterruptedException {
        for (int tasks; (tasks = started.getAndSet(0)) > 0; ) {
            ended.acquire(tasks);
        }
    }

    private static long threads() {
        try {
            return Long.parseLong(status("Threads"));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
