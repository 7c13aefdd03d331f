package dev.gosched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.observe.DeadlockWatch;
import dev.gosched.internal.observe.WatchedRun;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.scope.Failures;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.Wrapper;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import org.jspecify.annotations.Nullable;

/** One call of {@link Go#run}: a main goroutine, its descendants, and the caller that waits for them. */
final class Run extends WatchedRun {
    private static final long SECOND = 1_000_000_000;
    private static final int MAX_SECONDS_TO_UNWIND = 10;

    private final Failures failures = new Failures();
    private final WaitLock lock = new WaitLock();
    private final WaitQueue caller = new WaitQueue();

    // What the caller waits for. Each is set before it is woken.
    private volatile boolean mainEnded;
    private volatile boolean hasFailed;
    private volatile @Nullable String deadlock;

    /** Starts the main goroutine, waits for it, and throws the first failure. */
    void execute(Scheduler scheduler, Body main) {
        try {
            long mainId = start(scheduler, new Main(this, main));
            awaitNews(NEVER);
            String dump = deadlock;
            if (dump != null && !mainEnded) throw new DeadlockException(dump);
            if (!mainEnded) awaitUnwinding(scheduler, mainId);
        } catch (RuntimeException | Error callerFailed) {
            Throwable unthrown = finish();
            if (unthrown != null && unthrown != callerFailed) callerFailed.addSuppressed(unthrown);
            throw callerFailed;
        }
        Throwable failure = finish();
        if (failure != null) throw GoException.unchecked(failure);
    }

    /** Returns the goroutine's id, since a reference to it would hide it from the check for leaks. */
    private long start(Scheduler scheduler, Main main) {
        Goroutine g = new BodyGoroutine(open(), main);
        scheduler.spawn(g);
        return g.id();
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
            mainEnded = true;
            wakeCaller();
        }
    }

    @Override
    protected void failed(Throwable failure) {
        if (isCancelled() && Interrupts.caused(failure)) return;
        failures.add(failure);
        cancel();
        if (hasFailed) return;
        hasFailed = true;
        wakeCaller();
    }

    @Override
    protected void deadlocked(String dump) {
        deadlock = dump;
        wakeCaller();
    }

    /** Lets main clean up after a failure, but does not let a main that ignores its interrupt hide the failure. */
    private void awaitUnwinding(Scheduler scheduler, long mainId) {
        for (int seconds = 0; seconds < MAX_SECONDS_TO_UNWIND; seconds++) {
            long deadline = Caller.clock().after(SECOND);
            while (!mainEnded && Caller.clock().now() < deadline) awaitNews(deadline);
            if (mainEnded) return;
            for (Fiber fiber : Scope.allFibers()) {
                boolean isMain =
                        fiber.scheduler() == scheduler && fiber.goroutine().id() == mainId;
                if (isMain && DeadlockWatch.waitsWithNoEnd(fiber)) return;
            }
        }
    }

    /** Without a deadline it waits for any news. With one, the failure is known already, and it waits for main. */
    private void awaitNews(long deadline) {
        Waiter waiter;
        lock.lock();
        try {
            if (mainEnded || (deadline == NEVER && (hasFailed || deadlock != null))) return;
            waiter = caller.join(WaitReason.SEMAPHORE, null);
        } finally {
            lock.unlock();
        }
        if (!caller.await(waiter, lock, deadline, true)
                && Thread.currentThread().isInterrupted()) {
            throw Interrupts.during(WaitReason.SEMAPHORE);
        }
    }

    private void wakeCaller() {
        lock.lock();
        WaitNode waiting = caller.claimFirst();
        lock.unlock();
        if (waiting != null) waiting.complete(null);
    }

    private @Nullable Throwable finish() {
        cancel();
        return failures.take();
    }
}
