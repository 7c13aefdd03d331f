package dev.gosched.bench.workload;

import java.time.Duration;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Jobs that are long but do end, with light requests among them. */
public final class LongJobs {
    private static final int PIECE_KILOBYTES = 64;
    private static final int LIGHT_MICROS = 50;
    private static final Duration LIGHT_WAIT = Duration.ofNanos(100_000);
    private static final int CLIENTS = 32;
    private static final int HEAVY_ONE_IN = 100;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final Scheduler scheduler;

    public LongJobs(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** All jobs arrive at once. If the case has a window, jobs that have not begun by its end are dropped. */
    public void burst(Run run) throws Exception {
        int jobs = run.n();
        var completions = new ConcurrentLinkedQueue<Long>();
        var ended = new AtomicInteger();
        var light = new Latencies();
        var load = new Load(scheduler, run);
        BooleanSupplier late = run.has("millis") ? Load.after(run.window()) : () -> false;
        for (int i = 0; i < jobs; i++) {
            load.start(() -> {
                if (!load.isStopped()) {
                    job(run);
                    completions.add(load.elapsedNanos());
                }
                ended.incrementAndGet();
            });
        }
        load.tickUntil(
                () -> ended.get() == jobs || late.getAsBoolean(), () -> load.request(run.steps(LIGHT_MICROS), light));
        run.report(Metric.COMPLETED, ended.get() * 1e9 / load.elapsedNanos());
        load.finish();

        run.check(jobs, ended.get());
        var nanos = completions.stream().mapToLong(x -> x).summaryStatistics();
        run.report(Metric.TOTAL, nanos.getMax() / 1e6);
        run.report(Metric.MEAN_COMPLETION, nanos.getAverage() / 1e6);
        run.report(light);
    }

    /** Computes while it holds its memory, which it takes either at the start or as it goes. */
    private static void job(Run run) {
        long steps = run.steps(1_000L * run.get("jobMillis"));
        var held = new byte[run.get("kilobytes") / PIECE_KILOBYTES][];
        long stepsPerPiece = run.has("growing") ? steps / held.length : 0;
        for (int i = 0; i < held.length; i++) {
            held[i] = new byte[PIECE_KILOBYTES << 10];
            held[i][0] = 1;
            Arithmetic.perform(stepsPerPiece);
        }
        Arithmetic.perform(steps - stepsPerPiece * held.length);
        for (byte[] piece : held) {
            if (piece[0] != 1) {
                throw new IllegalStateException("A job's memory has changed");
            }
        }
    }

    /** Each client is a platform thread that sends its next request when it has an answer. */
    public void mixedTail(Run run) throws Exception {
        var light = new Latencies();
        var heavy = new Latencies();
        var sent = new AtomicLong();
        var load = new Load(scheduler, run);
        BooleanSupplier over = Load.after(run.window());
        Work client = () -> {
            do {
                boolean isHeavy = isHeavy(sent.getAndIncrement());
                long start = System.nanoTime();
                var answered = new CountDownLatch(1);
                load.start(() -> {
                    serve(run, isHeavy);
                    answered.countDown();
                });
                answered.await();
                (isHeavy ? heavy : light).add(System.nanoTime() - start);
            } while (!over.getAsBoolean());
        };
        try (var clients = Executors.newFixedThreadPool(CLIENTS)) {
            for (int i = 0; i < CLIENTS; i++) {
                clients.execute(client.unchecked());
            }
        }
        run.report(Metric.COMPLETED, sent.get() * 1e9 / load.elapsedNanos());
        load.finish();

        run.check(sent.get(), light.count() + heavy.count());
        run.report(light);
        run.report(Metric.HEAVY_P50, heavy.medianMillis());
    }

    /** Whether the request of this number is heavy. It looks random, as traffic does, and is the same for every peer. */
    public static boolean isHeavy(long request) {
        long mixed = (request + 1) * GOLDEN_RATIO;
        mixed = (mixed ^ mixed >>> 32) * GOLDEN_RATIO;
        return (mixed >>> 33) % HEAVY_ONE_IN == 0;
    }

    private void serve(Run run, boolean isHeavy) throws InterruptedException {
        if (isHeavy) {
            Arithmetic.perform(run.steps(1_000L * run.get("jobMillis")));
        } else {
            Arithmetic.perform(run.steps(LIGHT_MICROS));
            scheduler.sleep(LIGHT_WAIT);
            Arithmetic.perform(run.steps(LIGHT_MICROS));
        }
    }
}
