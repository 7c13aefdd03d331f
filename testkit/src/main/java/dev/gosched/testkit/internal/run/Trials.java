package dev.gosched.testkit.internal.run;

import dev.gosched.testkit.internal.run.Failure.Kind;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a trial for each of a range of seeds, on one M where it can, while the calling thread watches the real time. */
public final class Trials {
    // Real time for the M to answer a request to stop.
    private static final long STOP_GRACE_MILLIS = 1000;

    private final Plan plan;
    private final int lastSeed;
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile @Nullable Trial current;
    private volatile boolean cancelled;

    private Trials(Plan plan, int lastSeed) {
        this.plan = plan;
        this.lastSeed = lastSeed;
    }

    /** Checks that the runtime can run here, and loads the classes that the hooks need on every thread. */
    public static void prepare() {
        Stage.checkJvm();
        var _ = Trial.current();
    }

    /** A system property's value, which must be a positive number. */
    public static int property(String name, int unset) {
        return Stage.property(name, unset);
    }

    /** The first failure, whose report ends by saying whether it replays, or null if every seed passes. */
    public static @Nullable Failure run(Plan plan, int firstSeed, int lastSeed) {
        Failure failure = new Trials(plan, lastSeed).watch(firstSeed);
        if (failure == null) return null;
        if (failure.kind() == Kind.OUTSIDE)
            return failure.adding("The seed alone did not decide this, so it may not replay.");
        Failure replay = new Trials(plan.toReplay(failure), failure.seed()).watch(failure.seed());
        if (failure.isRepeatedBy(replay)) return failure.adding("To replay it: -Dgosched.seed=" + failure.seed());
        return failure.adding(
                "This seed does not replay: a second run " + (replay == null ? "passed" : "failed in another way")
                        + ". Something else decides what the test does, such as state left by an earlier run, the order of"
                        + " identity hash codes, or an outside thread.");
    }

    // On the M

    private void runFrom(int firstSeed, Stage stage) {
        for (int seed = firstSeed; ; seed++) {
            Trial trial = new Trial(stage, seed, plan);
            current = trial;
            if (cancelled) trial.stop(Kind.OUTSIDE, "interrupted");
            boolean stageIsClear = trial.run();
            if (trial.failure() != null || seed == lastSeed || cancelled) break;
            if (!stageIsClear) {
                open(seed + 1);
                return;
            }
        }
        finished.countDown();
    }

    private void open(int firstSeed) {
        Stage.open(stage -> runFrom(firstSeed, stage));
    }

    // On the watching thread

    private @Nullable Failure watch(int firstSeed) {
        long limit = Stage.isDebugged() ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(plan.timeout());
        open(firstSeed);
        try {
            for (long left = limit; !finished.await(left, TimeUnit.NANOSECONDS); ) {
                Trial trial = current;
                left = trial == null ? limit : limit - (System.nanoTime() - trial.startedAt);
                if (trial == null || left > 0) continue;
                String reason = "not finished after " + plan.timeout().toMillis() + " ms of real time";
                if (!stop(trial, Kind.TIME_LIMIT, reason)) return stillRunning(trial);
            }
        } catch (InterruptedException e) {
            throw cancel(firstSeed);
        }
        Trial last = current;
        return last == null ? null : last.failure();
    }

    /** False if the M cannot be made to leave the trial. */
    private boolean stop(Trial trial, Kind kind, String reason) throws InterruptedException {
        trial.stop(kind, reason);
        if (isOverSoon(trial)) return true;
        trial.failStuck(reason);
        return isOverSoon(trial);
    }

    private boolean isOverSoon(Trial trial) throws InterruptedException {
        return finished.await(STOP_GRACE_MILLIS, TimeUnit.MILLISECONDS) || current != trial;
    }

    private static Failure stillRunning(Trial trial) {
        return Objects.requireNonNull(trial.failure())
                .adding("A goroutine ignores interrupts, so its daemon thread is still running.");
    }

    private CancellationException cancel(int firstSeed) {
        cancelled = true;
        Trial trial = current;
        try {
            if (trial != null) stop(trial, Kind.OUTSIDE, "interrupted");
        } catch (InterruptedException again) {
            // The M has been told, and ends by itself.
        }
        Thread.currentThread().interrupt();
        Failure found = trial == null ? null : trial.failure();
        return new CancellationException("seed " + (trial == null ? firstSeed : trial.seed()) + ": "
                + (found == null ? "interrupted" : found.report()));
    }
}
