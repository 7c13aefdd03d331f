package dev.gosched;

import dev.gosched.internal.sched.Interrupts;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Scope;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One call of {@link Go#run}: the scope of a main goroutine and its descendants. */
final class Run extends Scope {
    // Later failures go to the uncaught-exception handler, so that a storm of them cannot fill the heap.
    private static final int MAX_SUPPRESSED = 100;

    private final Channel<Void> mainEnded = new Channel<>(0);

    // Guarded by this.
    private @Nullable Throwable firstFailure;
    private int suppressed;
    private boolean returned;

    /** Starts the main goroutine, waits for it, and throws the first failure. */
    void execute(Scheduler scheduler, Body main) {
        try {
            scheduler.spawn(new BodyGoroutine(this, () -> runMain(main)));
            mainEnded.receiveOrNull();
        } catch (CancellationException | Error callerFailed) {
            Throwable unthrown = finish();
            if (unthrown != null) callerFailed.addSuppressed(unthrown);
            throw callerFailed;
        }
        Throwable failure = finish();
        if (failure != null) throw GoException.unchecked(failure);
    }

    private void runMain(Body main) {
        try {
            main.run();
        } catch (Throwable failure) {
            failed(failure);
        } finally {
            mainEnded.close();
        }
    }

    private @Nullable Throwable finish() {
        cancel();
        synchronized (this) {
            returned = true;
            return firstFailure;
        }
    }

    @Override
    public void failed(Throwable failure) {
        if (isCancelled() && Interrupts.caused(failure)) return;
        if (!record(failure)) reportUncaught(failure);
        cancel();
    }

    /** False if the failure cannot be thrown from {@link #execute}. */
    private synchronized boolean record(Throwable failure) {
        if (failure == firstFailure) return true;
        if (returned) return false;
        if (firstFailure == null) {
            firstFailure = failure;
            return true;
        }
        if (++suppressed > MAX_SUPPRESSED) return false;
        int before = firstFailure.getSuppressed().length;
        firstFailure.addSuppressed(failure);
        return firstFailure.getSuppressed().length > before; // an exception may have suppression turned off
    }
}
