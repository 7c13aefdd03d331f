package dev.gosched.bench.workload;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.BooleanSupplier;

/** A sleeper and new tasks beside hogs that have all had the time to start. */
public final class EndlessHogs {
    private static final Duration NAP = Duration.ofMillis(1);
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(15);
    private static final int ROUND_MICROS = 100;
    private static final int HASHER_ONE_IN = 25;

    /** What a hog repeats, and how long one round takes a hog that has a P to itself. */
    private record Kind(Work round, double nanos) {}

    private final Scheduler scheduler;

    public EndlessHogs(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void endlessHogs(Run run) throws Exception {
        Arithmetic.warmUp();
        long steps = run.steps(ROUND_MICROS);
        Kind computing = timed(run, () -> Arithmetic.perform(steps));
        Kind hashing = run.has("hashedMegabytes") ? timed(run, hashRound(run.get("hashedMegabytes"))) : computing;
        var recording = new AtomicBoolean();
        var lateness = new Latencies();
        var starts = new Latencies();
        var running = new AtomicInteger();
        var ended = new AtomicInteger();
        var usefulNanos = new DoubleAdder();
        var load = new Load(scheduler, run);
        load.start(() -> nap(load, recording, lateness));
        for (int i = 0; i < run.n(); i++) {
            Kind kind = i % HASHER_ONE_IN == 0 ? hashing : computing;
            load.start(() -> {
                running.incrementAndGet();
                usefulNanos.add(kind.nanos() * repeat(kind.round(), load::isStopped));
                ended.incrementAndGet();
            });
        }
        BooleanSupplier late = Load.after(LONGEST_WARM_UP);
        load.waitUntil(() -> running.get() == run.n() || late.getAsBoolean());
        run.report(Metric.WARM_UP, load.elapsedNanos() / 1e6);
        recording.set(true);
        load.tickUntil(Load.after(run.window()), () -> load.request(0, starts));
        run.report(Metric.STARTED, 100.0 * running.get() / run.n());
        load.finish();

        // A round counts only when it ends, so the time runs until the last hog has ended its last one.
        run.report(Metric.THROUGHPUT, 100 * usefulNanos.sum() / load.elapsedNanos() / scheduler.procs());
        run.check(run.n(), ended.get());
        run.report(lateness);
        run.report(Metric.START_DELAY, starts.medianMillis());
    }

    /** Records the sleep that the end of the load interrupts too, since it may be the longest. */
    private void nap(Load load, AtomicBoolean recording, Latencies lateness) throws InterruptedException {
        do {
            long due = System.nanoTime() + NAP.toNanos();
            scheduler.sleep(NAP);
            if (recording.get()) {
                lateness.add(System.nanoTime() - due);
            }
        } while (!load.isStopped());
    }

    /** Once it is compiled, one call hashes the whole array inside an intrinsic, which has no safepoint. */
    private static Work hashRound(int megabytes) throws Exception {
        var data = new byte[megabytes << 20];
        var digest = MessageDigest.getInstance("SHA-256");
        for (int i = 0; i < 200_000; i++) {
            digest.update(data, 0, 256);
        }
        return () -> MessageDigest.getInstance("SHA-256").update(data);
    }

    /** Runs one hog on each P a few times, and keeps the fastest timing. */
    private Kind timed(Run run, Work round) throws InterruptedException {
        double fastest = Double.MAX_VALUE;
        for (int pass = 0; pass < 3; pass++) {
            var nanos = new DoubleAdder();
            var ended = new CountDownLatch(scheduler.procs());
            BooleanSupplier over = Load.after(run.window().dividedBy(15));
            for (int i = 0; i < scheduler.procs(); i++) {
                scheduler.start(() -> {
                    long start = System.nanoTime();
                    round.run();
                    long rounds = 1 + repeat(round, over);
                    nanos.add((double) (System.nanoTime() - start) / rounds);
                    ended.countDown();
                });
            }
            ended.await();
            fastest = Math.min(fastest, nanos.sum() / scheduler.procs());
        }
        return new Kind(round, fastest);
    }

    private static long repeat(Work round, BooleanSupplier over) throws Exception {
        long rounds = 0;
        for (; !over.getAsBoolean(); rounds++) {
            round.run();
        }
        return rounds;
    }
}
