package dev.gosched.internal.preempt;

import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.OnDemandThread;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.threads.Jvmti;
import dev.gosched.internal.jvm.threads.Stacks;
import dev.gosched.internal.jvm.threads.Transitions;
import dev.gosched.internal.os.OsThread;
import dev.gosched.internal.preempt.LiveJob.Freeze;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Settings;
import java.util.ArrayList;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Stops preempted jobs where they are, on their Ms, and starts them again. It has threads of its own, started for the first
 * such job, because a suspension waits for the job to reach a safepoint poll and sysmon must not.
 *
 * <p>It holds the claim on an M's gate from before it suspends the G until after it has resumed it. So the G is in no
 * scheduler code, and cannot switch away and be suspended in the middle of some on another M.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the counts are written under this monitor
final class Freezer implements OnDemandThread.Service {
    // If sysmon makes no pass for this long, it may need a lock that a frozen one holds, such as a class loader's.
    private static final long STALL_NANOS = 100_000_000;
    private static final int STALL_SLICES = 10;
    private static final long NUDGE_NANOS = 1_000_000;
    private static final long RETRY_NANOS = 1_000_000_000;

    // A job that computes for longer than this between two polls is left running, and is tried again after a rest.
    private static final long MAX_POLL_NANOS = 1_000_000;
    private static final int REST_FACTOR = 20;
    private static final int MAX_STOPPERS = 64;

    private static final class Suspension {
        final LiveJob job;
        final Machine.Claim claim;
        long token;

        Suspension(LiveJob job, Machine.Claim claim) {
            this.job = job;
            this.claim = claim;
        }
    }

    private final Settings settings;
    private final OnDemandThread thread = new OnDemandThread("gosched-freezer", this);

    // Guarded by this monitor. The longest frozen comes first.
    private final ArrayList<Suspension> frozen = new ArrayList<>();

    private volatile @Nullable Boolean isSafe;
    private volatile boolean isRefused;
    private volatile @Nullable Jvmti jvmti;
    private @Nullable Executor stoppers;
    private volatile long lastRequest;

    private volatile boolean isBusy;
    private volatile int frozenCount;
    private volatile long timesFrozen;
    private volatile long lastProgress;

    Freezer(Settings settings) {
        this.settings = settings;
    }

    /** docs/design.md says why it needs certain collectors, and no debugger or agent that has changed virtual threads. */
    boolean isAvailable() {
        if (isSafe == null && Management.isLoaded() && ServiceThreads.mayLoadClasses()) {
            isSafe = settings.freeze()
                    && !Launch.isDebugged()
                    && (Management.usesCollector("G1") || Management.usesCollector("Shenandoah"));
        }
        return Boolean.TRUE.equals(isSafe) && !isRefused && !Transitions.areAdvised();
    }

    /** Whether it is in a call to JVMTI. */
    boolean isBusy() {
        return isBusy;
    }

    int frozenCount() {
        return frozenCount;
    }

    long timesFrozen() {
        return timesFrozen;
    }

    /** Sysmon has made a pass. */
    void noteProgress(long now) {
        lastProgress = now;
    }

    /** For sysmon alone, which asks again if nothing comes of it. */
    void freeze(LiveJob job) {
        if (!isAvailable() || job.freeze() != Freeze.THAWED) return;
        lastRequest = Clock.SYSTEM.now();
        thread.start();
        if (jvmti == null || stoppers == null || !ServiceThreads.canStart()) return;
        boolean accepted = false;
        job.become(Freeze.STOPPING);
        try {
            stoppers.execute(new Stop(job));
            accepted = true;
        } catch (RejectedExecutionException allAreBusy) {
            job.freezeAt = Clock.SYSTEM.after(settings.slice());
        } finally {
            if (!accepted) job.become(Freeze.THAWED);
        }
    }

    /** The job has stopped waiting. Either this sees that it is being frozen, or the thread that freezes it sees that. */
    void resumed(LiveJob job) {
        if (job.freeze() != Freeze.THAWED) thread.unpark();
    }

    /**
     * Suspending a thread holds up every switch in the process until that thread polls, which it does not do inside an
     * intrinsic such as SHA-256. So a thread of its own first waits for the job to poll twice, which holds up nobody.
     */
    private final class Stop implements Runnable {
        private final LiveJob job;

        Stop(LiveJob job) {
            this.job = job;
        }

        @Override
        public void run() {
            boolean suspended = false;
            try {
                Machine m = job.machine;
                suspended = m != null && pollsPromptly(m) && suspend(job, m);
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            } finally {
                if (!suspended) job.become(Freeze.THAWED);
            }
            if (suspended && !job.shouldBeFrozen()) thawResumed();
        }

        private boolean pollsPromptly(Machine m) {
            OsThread os = Objects.requireNonNull(m.os());
            long before = os.cpuTime();
            Stacks.awaitPoll(m);
            Stacks.awaitPoll(m);
            long used = os.cpuTime() - before;
            if (used > MAX_POLL_NANOS) job.freezeAt = Clock.SYSTEM.after(REST_FACTOR * used);
            return used <= MAX_POLL_NANOS;
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // the claim lasts until the job is thawed
    private synchronized boolean suspend(LiveJob job, Machine m) {
        Machine.Claim claim = jvmti != null && job.shouldBeFrozen() ? m.tryClaim() : null;
        if (claim == null) return false;
        Suspension suspension = null;
        isBusy = true;
        try {
            frozen.ensureCapacity(frozen.size() + 1);
            suspension = new Suspension(job, claim);
            Fiber fiber = m.mounted();
            if (fiber == null || job.machine != m || !job.isWaiting()) return false;
            suspension.token = Objects.requireNonNull(jvmti).suspend(fiber.thread());
            if (suspension.token == 0 || !fiber.isMountedOn(m)) return false;
            if (frozen.isEmpty()) thread.unpark();

            frozen.add(suspension);
            frozenCount = frozen.size();
            timesFrozen++;
            job.become(Freeze.FROZEN);
            return true;
        } finally {
            if (job.freeze() != Freeze.FROZEN) release(claim, suspension == null ? 0 : suspension.token);
            isBusy = false;
        }
    }

    private void release(Machine.Claim claim, long token) {
        if (token != 0) Objects.requireNonNull(jvmti).resume(token);
        claim.close();
    }

    @Override
    public Thread newThread(String name, Runnable task) {
        return new Jvmti.Connector(name, task);
    }

    @Override
    public boolean isIdle() {
        return frozenCount == 0 && Clock.SYSTEM.now() - lastRequest >= settings.idleTimeout();
    }

    /** Only one agent or copy of gosched at a time can have the right to suspend. */
    @Override
    public synchronized void release() {
        Jvmti connected = jvmti;
        isRefused = false;
        if (connected == null || !frozen.isEmpty()) return;
        jvmti = null;
        connected.disconnect();
    }

    @Override
    public void run() {
        while (!thread.tryEnd()) {
            try {
                Thread.interrupted();
                if (jvmti == null) connect();
                else serve();
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            }
        }
    }

    /** Another agent may hold the right to suspend, or something may be short, and either can pass. */
    private void connect() throws ReflectiveOperationException {
        try {
            if (ServiceThreads.mayLink()) {
                stoppers = new ThreadPoolExecutor(
                        0, MAX_STOPPERS, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), Freezer::newStopper);
                jvmti = Jvmti.connect();
            }
            isRefused = false;
        } catch (IllegalStateException refused) {
            isRefused = true;
        } finally {
            if (jvmti == null) LockSupport.parkNanos(RETRY_NANOS);
        }
    }

    /** The pool's own loop can run out of memory, and then replaces the thread. */
    private static Thread newStopper(Runnable task) {
        Thread stopper = ServiceThreads.create("gosched-stopper", task);
        stopper.setUncaughtExceptionHandler((_, failure) -> ServiceThreads.survive(failure));
        return stopper;
    }

    private void serve() {
        thawResumed();
        long patience = Math.max(STALL_NANOS, STALL_SLICES * settings.slice());
        long untilStall = frozenCount == 0
                ? OnDemandThread.longestSleep(settings.idleTimeout())
                : lastProgress + patience - Clock.SYSTEM.now();
        if (untilStall > 0) LockSupport.parkNanos(untilStall);
        else nudge();
    }

    /** It needs no memory, so a shortage cannot leave a job that has a P frozen. */
    private synchronized void thawResumed() {
        boolean all = Transitions.areAdvised();
        for (int i = frozen.size() - 1; i >= 0; i--) {
            if (all || !frozen.get(i).job.shouldBeFrozen()) thaw(i, Freeze.THAWED);
        }
    }

    /**
     * Lets one job run for a moment, so that all do in turn until the one with the lock has let go. Thawing them all at once
     * would leave too little CPU time ever to freeze them again.
     */
    private synchronized void nudge() {
        if (frozen.isEmpty()) return;
        LiveJob job = frozen.getFirst().job;
        Stop stop = new Stop(job);
        thaw(0, Freeze.STOPPING);
        LockSupport.parkNanos(NUDGE_NANOS);
        stop.run();
    }

    private void thaw(int index, Freeze next) {
        Suspension suspension = frozen.remove(index);
        frozenCount = frozen.size();
        isBusy = true;
        release(suspension.claim, suspension.token);
        isBusy = false;
        suspension.job.become(next);
    }
}
