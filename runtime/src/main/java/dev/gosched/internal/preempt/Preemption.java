package dev.gosched.internal.preempt;

import dev.gosched.internal.netpoll.Netpoller;
import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Preemptor;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The door of this package. It keeps the jobs, and applies the {@link Policy} to them under one lock. Jobs start and stop at
 * most a few thousand times a second on each P, so the lock is on no hot path. Ms take it only inside their gates.
 */
public final class Preemption implements Preemptor {
    private final Policy policy;
    private final Freezer freezer;
    private final Sysmon sysmon;
    private final Scheduler scheduler;

    private final SpinLock lock = new SpinLock();
    private final Map<Machine, LiveJob> mounted = new IdentityHashMap<>();

    public Preemption(Scheduler scheduler, @Nullable Netpoller netpoller) {
        this.scheduler = scheduler;
        this.policy = new Policy(scheduler.settings().slice());
        this.freezer = new Freezer(scheduler.settings());
        this.sysmon = new Sysmon(scheduler, netpoller, this, freezer);
    }

    public void start() {
        sysmon.start();
    }

    // For Ms

    @Override
    public boolean hasWork() {
        return policy.waitingCount() > 0;
    }

    @Override
    public @Nullable Goroutine next(Machine.Entry inside) {
        if (!hasWork()) return null;
        lock.acquire();
        try {
            if (!(policy.next() instanceof LiveJob job)) return null;
            if (job.machine != null) {
                resumeOnItsMachine(job, inside.giveUpProcessor());
                return null;
            }
            mounted.put(inside.machine(), job); // first, since it may need memory
            job.moveTo(inside.machine());
            policy.resumed(job, scheduler.now());
            freezer.resumed(job);
            inside.reportNextStop();
            return job.goroutine;
        } finally {
            lock.release();
        }
    }

    @Override
    public boolean stopped(Machine m, boolean yielded) {
        lock.acquire();
        LiveJob job = mounted.remove(m);
        boolean kept = job != null && yielded && job.isWaiting();
        if (job != null) job.moveTo(null);
        if (job != null && !kept) policy.finished(job, scheduler.now());
        lock.release();
        if (kept) scheduler.lookForWork();
        return kept;
    }

    @Override
    public void becameBusy(boolean last) {
        sysmon.becameBusy(last);
    }

    @Override
    public boolean readyLater(Goroutine g) {
        sysmon.readyLater(g);
        return true;
    }

    @Override
    public Figures figures() {
        return new Figures(policy.waitingCount(), freezer.frozenCount(), freezer.timesFrozen(), freezer.isAvailable());
    }

    // For sysmon

    /** Adds what is known of the jobs to an observation, and has the policy decide on it. */
    void decide(Observation seen) {
        lock.acquire();
        try {
            for (ProcessorView view : seen.processors) {
                Machine m = view.machine();
                LiveJob job = m == null || mounted.isEmpty() ? null : mounted.get(m);
                view.job = job != null && !job.isWaiting() ? job : null;
                if (job != null && !job.isWaiting()) view.jobProgress = job.progressTo(view.cpuTime(), seen.elapsed);
            }
            policy.decide(seen);
        } finally {
            lock.release();
        }
    }

    /** Makes a job of the G on a claimed M. */
    LiveJob enrol(Machine m, Machine.Claim claim, LiveJob job, long used) {
        lock.acquire();
        try {
            LiveJob known = mounted.putIfAbsent(m, job);
            if (known != null) return known;
            job.moveTo(m);
            claim.reportNextStop();
            policy.enrolled(job, used, scheduler.now());
            return job;
        } finally {
            lock.release();
        }
    }

    /** Queues a job whose M has just been preempted, and is still claimed. It needs no memory. */
    void queue(LiveJob job) {
        lock.acquire();
        policy.preempted(job, scheduler.now());
        lock.release();
    }

    /**
     * Gives a P that has no M to the next job, provided that the job is still on its own M.
     *
     * @param anyJob whether to pass over jobs that are not
     */
    boolean resumeMounted(Processor p, boolean anyJob) {
        lock.acquire();
        try {
            if (!((anyJob ? policy.nextWithThread() : policy.next()) instanceof LiveJob job) || job.machine == null)
                return false;
            resumeOnItsMachine(job, p);
            return true;
        } finally {
            lock.release();
        }
    }

    private void resumeOnItsMachine(LiveJob job, Processor p) {
        policy.resumed(job, scheduler.now());
        Objects.requireNonNull(job.machine).resume(p, job.goroutine);
        freezer.resumed(job);
    }
}
