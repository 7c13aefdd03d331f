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
 * Freezes preempted jobs, which means suspending them where they are on their Ms, and thaws them again. A suspension
 * waits for the job to reach a safepoint poll, and sysmon must not wait, so the freezer has threads of its own. They
 * start when the first job is preempted.
 *
 * <p>The freezer holds the claim on an M's gate from before it suspends the G until after it has resumed it. The G is
 * therefore not in scheduler code, and cannot move to another M and be suspended in scheduler code there.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the counts are written under this monitor
final class Freezer implements OnDemandThread.Service {
    // If sysmon makes no pass for this long, it may need a lock that a frozen job holds, such as a class loader's.
    private static final long STALL_NANOS = 100_000_000;
    private static final int STALL_SLICES = 10;
    private static final long NUDGE_NANOS = 1_000_000;
    private static final long RETRY_NANOS = 1_000_000_000;

    // A job that computes for longer than this between two polls is left running, and is tried again after a rest.
    private static final long MAX_POLL_NANOS = 1_000_000;
    // That time doubles for each job in a crowd of them, which takes more from the others than a wait for one poll
    // does.
    private static final int MOST_DOUBLINGS = 5;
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

    /** Whether freezing is safe here. docs/design.md says why some collectors, debuggers and agents rule it out. */
    boolean isAvailable() {
        if (isSafe == null && Management.isLoaded() && ServiceThreads.mayLoadClasses()) {
            isSafe = settings.freeze() && !Launch.isDebugged() && Management.collectorAllowsFreezing();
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

    /** Records that sysmon is not stuck. */
    void noteProgress(long now) {
        lastProgress = now;
    }

    /**
     * Starts to freeze the job. Only sysmon calls this, and it calls again if the job does not freeze.
     *
     * @param crowd by how many the jobs that run without a P outnumber the Ps
     */
    void freeze(LiveJob job, int crowd) {
        if (!isAvailable() || job.freeze() != Freeze.THAWED) return;
        lastRequest = Clock.SYSTEM.now();
        thread.start();
        if (jvmti == null || stoppers == null || !ServiceThreads.canStart()) return;
        boolean accepted = false;
        job.become(Freeze.STOPPING);
        try {
            stoppers.execute(new Stop(job, MAX_POLL_NANOS << Math.clamp(crowd, 0, MOST_DOUBLINGS)));
            accepted = true;
        } catch (RejectedExecutionException allAreBusy) {
            job.freezeAt = Clock.SYSTEM.after(settings.slice());
        } catch (OutOfMemoryError noThread) {
            ServiceThreads.noteRefusal();
        } finally {
            if (!accepted) job.become(Freeze.THAWED);
        }
    }

    /**
     * Thaws a job that has been given a P. If it is being frozen just now, the thread that does so sees its new state.
     */
    void resumed(LiveJob job) {
        if (job.freeze() != Freeze.THAWED) thread.unpark();
    }

    /**
     * One attempt to freeze a job. Suspending a thread blocks every switch in the process until that thread reaches a
     * safepoint poll, which it does not do inside an intrinsic such as SHA-256. So this first waits for the job to poll
     * twice, which blocks no other thread, and gives up if that took long.
     */
    private final class Stop implements Runnable {
        private final LiveJob job;
        private final long limit;

        Stop(LiveJob job, long limit) {
            this.limit = limit;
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

        /** It tries twice, since the job also computes on while this thread is waiting for a core. */
        private boolean pollsPromptly(Machine m) {
            long used = cpuTimeOfTwoPolls(m);
            if (used > limit) used = cpuTimeOfTwoPolls(m);
            if (used > limit) job.freezeAt = Clock.SYSTEM.after(REST_FACTOR * used);
            return used <= limit;
        }

        private static long cpuTimeOfTwoPolls(Machine m) {
            OsThread os = Objects.requireNonNull(m.os());
            long before = os.cpuTime();
            Stacks.awaitPoll(m);
            Stacks.awaitPoll(m);
            return os.cpuTime() - before;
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

    /** Only one agent or copy of gosched at a time can have the right to suspend, and only the thread that took it can give it up. */
    @Override
    public synchronized boolean tryRelease() {
        if (!frozen.isEmpty()) return false;
        Jvmti connected = jvmti;
        isRefused = false;
        jvmti = null;
        if (connected != null) connected.disconnect();
        return true;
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

    /**
     * Tries to acquire JVMTI. It can fail while another agent has the right to suspend, or memory is short, and is
     * retried.
     */
    private void connect() {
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

    /** Thaws the jobs that have a P again. It allocates nothing, so a full heap cannot leave one frozen. */
    private synchronized void thawResumed() {
        boolean all = Transitions.areAdvised();
        for (int i = frozen.size() - 1; i >= 0; i--) {
            if (all || !frozen.get(i).job.shouldBeFrozen()) thaw(i, Freeze.THAWED);
        }
    }

    /**
     * Lets the longest-frozen job run for a moment. Repeating this reaches the job that holds the lock which sysmon
     * needs. Thawing all jobs at once would leave too little CPU time to freeze them again.
     */
    private synchronized void nudge() {
        if (frozen.isEmpty()) return;
        LiveJob job = frozen.getFirst().job;
        Stop stop = new Stop(job, MAX_POLL_NANOS);
        thaw(0, Freeze.STOPPING);
        LockSupport.parkNanos(NUDGE_NANOS);
        stop.run();
    }

    private void thaw(int index, Freeze next) {
        Suspension suspension = frozen.remove(index);
        frozenCount = frozen.size();
        suspension.job.become(next); // first, since it can be preempted again as soon as the claim ends
        isBusy = true;
        release(suspension.claim, suspension.token);
        isBusy = false;
    }
}
