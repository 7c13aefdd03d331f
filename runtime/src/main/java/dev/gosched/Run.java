package dev.gosched;

import dev.gosched.internal.observe.DeadlockWatch;
import dev.gosched.internal.sched.Failures;
import dev.gosched.internal.sched.Interrupts;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.WaitLock;
import dev.gosched.internal.sched.WaitNode;
import dev.gosched.internal.sched.WaitQueue;
import dev.gosched.internal.sched.WaitReason;
import dev.gosched.internal.sched.Waiter;
import dev.gosched.internal.sched.Wrapper;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call of {@link Go#run}: a main goroutine, its descendants, and the caller that waits for them. */
final class Run {
    private final Failures failures = new Failures();

    // The caller's only way to the scope, since a deadlock shows as a scope that nothing else can reach.
    private final AtomicReference<@Nullable Scope> scope = new AtomicReference<>(new Descendants());

    private final WaitLock lock = new WaitLock();
    private final WaitQueue caller = new WaitQueue();
    private volatile boolean mainEnded;

    /** Starts the main goroutine, waits for it, and throws the first failure. */
    void execute(Scheduler scheduler, Body main) {
        try {
            DeadlockWatch watch = new DeadlockWatch(scheduler, scope);
            scheduler.spawn(new BodyGoroutine(descendants(), new Main(this, main)));
            while (!awaitMain(watch.nextLook())) {
                if (Thread.currentThread().isInterrupted()) throw Interrupts.during(WaitReason.SEMAPHORE);
                String dump = watch.look();
                if (dump != null && !mainEnded) throw new DeadlockException(dump);
            }
        } catch (RuntimeException | Error callerFailed) {
            Throwable unthrown = finish();
            if (unthrown != null && unthrown != callerFailed) callerFailed.addSuppressed(unthrown);
            throw callerFailed;
        }
        Throwable failure = finish();
        if (failure != null) throw GoException.unchecked(failure);
    }

    private record Main(Run owner, Body wrapped) implements Body, Wrapper {
        @Override
        public void run() {
            owner.runMain(wrapped);
        }
    }

    private void runMain(Body main) {
        try {
            main.run();
        } catch (Throwable failure) {
            Scope.current().failed(failure);
        } finally {
            lock.lock();
            mainEnded = true;
            WaitNode waiting = caller.claimFirst();
            lock.unlock();
            if (waiting != null) waiting.complete(null);
        }
    }

    /** False if the deadline or an interrupt came first. */
    private boolean awaitMain(long deadline) {
        Waiter waiter;
        lock.lock();
        try {
            if (mainEnded) return true;
            waiter = caller.join(WaitReason.SEMAPHORE, null);
        } finally {
            lock.unlock();
        }
        return caller.await(waiter, lock, deadline, true);
    }

    private @Nullable Throwable finish() {
        descendants().end();
        return failures.take();
    }

    private Descendants descendants() {
        return (Descendants) Objects.requireNonNull(scope.get());
    }

    private final class Descendants extends Scope {
        @Override
        public void failed(Throwable failure) {
            if (isCancelled() && Interrupts.caused(failure)) return;
            failures.add(failure);
            cancel();
        }

        void end() {
            cancel();
        }
    }
}
