package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.Jdk;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Checks by behaviour that this JDK gives its virtual threads to us. A JDK can keep every name that we look up and yet
 * submit threads in another way, and they would then silently run elsewhere.
 */
public final class TrialRun implements Runnable {
    private static final long PATIENCE_NANOS = 30_000_000_000L;

    private volatile int timesOnOurCarrier;

    private TrialRun() {}

    /**
     * Runs one virtual thread through a start, a yield and its end.
     *
     * @param scheduler null for the one that the JDK chooses by default
     * @throws UnsupportedJvmError unless the thread ran on a {@link Carrier} throughout
     */
    public static void check(@Nullable Executor scheduler) {
        TrialRun trial = new TrialRun();
        Thread thread = PlainThreads.create(scheduler, trial);
        thread.start();
        long start = System.nanoTime();
        for (int attempts = 0; thread.isAlive() && System.nanoTime() - start < PATIENCE_NANOS; attempts++) {
            Backoff.pause(attempts);
        }
        if (trial.timesOnOurCarrier < 2) throw Jdk.lacks("a way to run virtual threads on gosched's threads", null);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    public void run() {
        int times = Carrier.current() instanceof Carrier ? 1 : 0;
        Thread.yield();
        timesOnOurCarrier = times + (Carrier.current() instanceof Carrier ? 1 : 0);
    }
}
