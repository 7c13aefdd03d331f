package dev.gosched;

import dev.gosched.internal.sched.Failures;
import dev.gosched.internal.sched.Interrupts;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.Wrapper;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One call of {@link Go#run}: the scope of a main goroutine and its descendants. */
final class Run extends Scope {
    private final Channel<Void> mainEnded = new Channel<>(0);
    private final Failures failures = new Failures();

    /** Starts the main goroutine, waits for it, and throws the first failure. */
    void execute(Scheduler scheduler, Body main) {
        try {
            scheduler.spawn(new BodyGoroutine(this, new Main(this, main)));
            mainEnded.receiveOrNull();
        } catch (CancellationException | Error callerFailed) {
            Throwable unthrown = finish();
            if (unthrown != null) callerFailed.addSuppressed(unthrown);
            throw callerFailed;
        }
        Throwable failure = finish();
        if (failure != null) throw GoException.unchecked(failure);
    }

    private record Main(Run scope, Body wrapped) implements Body, Wrapper {
        @Override
        public void run() {
            scope.runMain(wrapped);
        }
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
        return failures.take();
    }

    @Override
    public void failed(Throwable failure) {
        if (isCancelled() && Interrupts.caused(failure)) return;
        failures.add(failure);
        cancel();
    }
}
