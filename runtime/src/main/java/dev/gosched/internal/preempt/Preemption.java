package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.netpoll.Netpoller;
import dev.gosched.internal.preempt.Observer.Watched;
import dev.gosched.internal.preempt.Share.Standing;
import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Preemptor;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The entry point to this package. It keeps the jobs, and applies the {@link Policy} to them under one lock. Jobs are
 * long, so the lock is on no hot path. A goroutine takes it only inside its M's gate.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the count is written under the lock
public final class Preemption implements Preemptor {

    // How long to wait before freezing a job that lost its P to short work. It usually has a P again by then.
    private static final long GRACE_NANOS = 500_000;

    private final Scheduler scheduler;
    private final long slice;
    private final Policy policy;
    private final Share defaultShare;
    private final Freezer freezer;
    private final Sysmon sysmon;
    private final boolean isShared;

    private final SpinLock lock = new SpinLock();
    private final IdentityHashMap<Machine, LiveJob> mounted = new IdentityHashMap<>();
    /** The jobs that have been preempted since the enforcer last asked. */
    private final ArrayList<LiveJob> newlyPreempted = new ArrayList<>();

    private volatile int preemptionsUnderWay;

    /** The netpoller is null unless this is the process's own scheduler, which alone enforces groups. */
    public Preemption(Scheduler scheduler, @Nullable Netpoller netpoller) {
        Settings settings = scheduler.settings();
        this.scheduler = scheduler;
        this.slice = settings.slice();
        this.isShared = netpoller != null;
        this.policy = new Policy(slice, settings.maxThreads());
        this.defaultShare = new Share(isShared ? Groups.DEFAULT : new Group(""), slice);
        defaultShare.group.share = defaultShare;
        this.freezer = new Freezer(settings);
        this.sysmon = new Sysmon(scheduler, netpoller, this, freezer);
    }

    public void start() {
        if (isShared && ServiceThreads.isHeapSmall()) Rehearsal.run(freezer);
        sysmon.start();
    }

    // For Ms

    @Override
    public boolean hasWork() {
        return policy.hasWork();
    }

    @Override
    public boolean hasOnlyWorkAheadOf(Group group) {
        return group.share instanceof Share share && policy.hasOnlyWorkAheadOf(share);
    }

    @Override
    public @Nullable Goroutine next(Machine.Entry inside) {
        if (!hasWork()) return null;
        LiveJob resumed = null;
        lock.acquire();
        try {
            if (!(policy.next() instanceof LiveJob job)) return null;
            if (job.machine != null) {
                resumeOnItsMachine(job, inside.giveUpProcessor());
                resumed = job;
                return null;
            }
            mounted.put(inside.machine(), job); // done first, since it may run out of memory
            job.moveTo(inside.machine());
            if (!job.isWaiting()) job.begunAt = scheduler.now();
            // Let this P run the group's goroutines until the next pass, or each would have to go through the backlog.
            if (job.share.standing == Standing.AHEAD)
                Objects.requireNonNull(inside.processor()).request(Processor.ADMIT_ANY);
            policy.resume(job);
            inside.reportNextStop();
            return job.goroutine;
        } finally {
            lock.release();
            if (resumed != null) freezer.resumed(resumed);
        }
    }

    @Override
    public boolean defers(Goroutine g, Processor p) {
        Share share = shareOf(g);
        if (!share.hasRun) wake(share);
        Standing standing = share.standing;
        Fiber fiber = Fiber.of(g);
        boolean due = standing == Standing.LIMITED
                || (standing == Standing.AHEAD && !p.isRequested(Processor.ADMIT_ANY))
                || (fiber == null ? policy.defersStarts() : share.line.isLikeBacklog(fiber.lastLongRun));
        return due && defer(g);
    }

    @Override
    public boolean stopped(Machine m, boolean yielded) {
        lock.acquire();
        LiveJob job = mounted.remove(m);
        boolean kept = job != null && yielded && job.isWaiting();
        if (job != null) job.moveTo(null);
        if (job != null && !kept) finish(job, m.processor());
        lock.release();
        if (kept) scheduler.lookForWork();
        return kept;
    }

    private void finish(LiveJob job, @Nullable Processor p) {
        long length = job.begunAt == 0 || job.used >= slice ? job.used : scheduler.now() - job.begunAt;
        policy.finish(job, length);
        Fiber fiber = Fiber.of(job.goroutine);
        if (fiber != null) fiber.lastLongRun = length;
        if (p != null && policy.prefersNextJob()) p.request(Processor.SERVE_PREEMPTED);
    }

    @Override
    public boolean mayCutIn() {
        return policy.mayCutIn();
    }

    @Override
    public void cutIn() {
        Processor taken = null;
        try {
            LiveJob job = jobToCutInOn();
            Machine m = job == null ? null : job.machine;
            if (job == null || m == null) return;
            try (Machine.Claim claim = m.tryClaim()) {
                if (claim != null && m.mounted() != null)
                    taken = preempt(job, m, claim, Math.max(scheduler.now() - m.runningSince(), 0), false);
            }
        } catch (OutOfMemoryError | LinkageError e) {
            // The work waits for sysmon.
        }
        if (taken != null) scheduler.release(taken);
    }

    private @Nullable LiveJob jobToCutInOn() {
        List<Processor> processors = scheduler.processors();
        LiveJob best = null;
        lock.acquire();
        try {
            for (int i = 0; i < processors.size(); i++) {
                LiveJob job = mounted.get(processors.get(i).owner());
                if (job != null && !job.isWaiting() && policy.isBetterToCutInOn(job, best)) best = job;
            }
            return best;
        } finally {
            lock.release();
        }
    }

    @Override
    public void becameBusy(boolean last) {
        sysmon.becameBusy(last || hasGroups());
    }

    @Override
    public boolean readyLater(Goroutine g) {
        sysmon.readyLater(g);
        return true;
    }

    @Override
    public Figures figures() {
        long since = policy.oldestWait();
        return new Figures(
                policy.preempted(),
                policy.deferred(),
                since == NEVER ? 0 : scheduler.now() - since,
                freezer.frozenCount(),
                freezer.timesFrozen(),
                freezer.isAvailable());
    }

    @Override
    public void copyQueuedTo(List<Goroutine> queued) {
        for (Job job : waiting()) {
            if (job instanceof LiveJob live && live.machine == null) queued.add(live.goroutine);
        }
    }

    // Groups

    boolean hasGroups() {
        return isShared && Groups.areInUse();
    }

    /** Falls back on the default group if there is no memory for another's record. */
    private Share shareOf(Goroutine g) {
        Group group = g.group();
        if (group == Groups.DEFAULT || !isShared) return defaultShare;
        if (group.share instanceof Share known) return known;
        lock.acquire();
        try {
            if (group.share == null) group.share = new Share(group, slice);
            return (Share) group.share;
        } catch (OutOfMemoryError e) {
            return defaultShare;
        } finally {
            lock.release();
        }
    }

    private void wake(Share share) {
        share.hasRun = true;
        if (share.standing != Standing.DORMANT) return;
        lock.acquire();
        try {
            policy.wake(share, scheduler.now());
        } catch (OutOfMemoryError e) {
            share.hasRun = false; // its next goroutine tries again
        } finally {
            lock.release();
        }
    }

    // For sysmon

    /** Adds what is known of the jobs to an observation, and has the policy decide on it. */
    void decide(Observation seen, List<Watched> processors) {
        for (Watched view : processors) {
            Machine m = view.machine();
            Fiber fiber = m == null || !hasGroups() ? null : m.mounted();
            view.share = fiber == null ? null : shareOf(fiber.goroutine());
            if (view.share != null) wake(view.share);
        }
        lock.acquire();
        try {
            for (Watched view : processors) {
                LiveJob job = mounted.isEmpty() ? null : mounted.get(view.machine());
                if (job != null && view.share != null && view.share != job.share) job = regroup(job, view.share);
                view.setJob(job == null || job.isWaiting() ? null : job, seen.elapsed);
            }
            policy.decide(seen);
        } finally {
            lock.release();
        }
    }

    /** A running job whose goroutine has moved to another group goes on as a new job there. */
    private LiveJob regroup(LiveJob job, Share share) {
        Machine m = job.machine;
        if (m == null || m.isClaimed()) return job; // an M may be cutting in on it
        if (job.isWaiting() || job.goroutine.group() != share.group || share.standing == Standing.DORMANT) return job;
        LiveJob moved = new LiveJob(job.goroutine, share);
        mounted.put(m, moved);
        moved.moveTo(m);
        job.moveTo(null);
        policy.finish(job, job.used);
        policy.enrol(moved, job.used, 0, scheduler.now());
        return moved;
    }

    /** Puts a G that was taken from a run queue in its group's backlog. False if there is no memory for that. */
    boolean defer(Goroutine g) {
        Share share = shareOf(g);
        scheduler.deferred(g);
        lock.acquire();
        try {
            policy.defer(new LiveJob(g, share), scheduler.now());
        } catch (OutOfMemoryError e) {
            return false;
        } finally {
            lock.release();
        }
        scheduler.lookForWork();
        return true;
    }

    /** Makes a job of the G on a claimed M, given the CPU time and the bytes that it has used. */
    LiveJob enrol(Machine m, Machine.Claim claim, Goroutine g, long used, long allocated) {
        LiveJob job = new LiveJob(g, shareOf(g));
        lock.acquire();
        try {
            policy.wake(job.share, scheduler.now()); // this and the next step may need memory
            LiveJob known = mounted.putIfAbsent(m, job);
            if (known != null) return known;
            job.moveTo(m);
            claim.reportNextStop();
            policy.enrol(job, used, allocated, scheduler.now());
            return job;
        } finally {
            lock.release();
        }
    }

    /**
     * Preempts the job on a claimed M, unless it has stopped running there.
     *
     * @return the P that it held, if any, for the caller to pass on
     */
    @Nullable
    Processor preempt(LiveJob job, Machine m, Machine.Claim claim, long heldFor, boolean freezesAtOnce) {
        lock.acquire();
        try {
            if (job.machine != m || job.state() != Job.State.RUNNING) return null;
            newlyPreempted.add(job); // done first, since it may run out of memory
            preemptionsUnderWay++;
        } finally {
            lock.release();
        }
        Processor taken = claim.preempt();
        // Blame takes a stack trace for each report, so report once per slice of CPU time and not at every preemption.
        long unblamed = job.used - job.blamed >= slice ? job.used - job.blamed : 0;
        job.blamed += unblamed;
        scheduler.preempted(m, job.goroutine, heldFor, unblamed);
        long now = scheduler.now();
        job.freezeAt = Math.max(job.freezeAt, freezesAtOnce ? now : now + GRACE_NANOS);
        lock.acquire();
        policy.preempt(job, now);
        preemptionsUnderWay--;
        lock.release();
        return taken;
    }

    /** Whether a thread has taken a job's P, and is still reporting that. */
    boolean isPreempting() {
        return preemptionsUnderWay > 0;
    }

    /** Adds the jobs that have been preempted since the last call to those that may need freezing. */
    void movePreemptedTo(List<LiveJob> toFreeze) {
        lock.acquire();
        try {
            if (isPreempting()) return; // a job that is not waiting yet would be taken for one that has resumed
            for (int i = 0; i < newlyPreempted.size(); i++) {
                LiveJob job = newlyPreempted.get(i);
                if (!job.isToBeFrozen) toFreeze.add(job);
                job.isToBeFrozen = true;
            }
            newlyPreempted.clear();
        } finally {
            lock.release();
        }
    }

    /**
     * Gives a P that has no M to the next job, provided that the job is still on its own M.
     *
     * @param anyJob whether to pass over jobs that are not
     */
    boolean resumeMounted(Processor p, boolean anyJob) {
        Job next;
        lock.acquire();
        try {
            next = anyJob ? policy.nextWithThread() : policy.next();
            if (!(next instanceof LiveJob job) || job.machine == null) return false;
            resumeOnItsMachine(job, p);
        } finally {
            lock.release();
        }
        freezer.resumed((LiveJob) next);
        return true;
    }

    /** The caller tells the freezer after unlocking, since the thread which that wakes may take its core. */
    private void resumeOnItsMachine(LiveJob job, Processor p) {
        policy.resume(job);
        p.take(Processor.SERVE_PREEMPTED);
        Objects.requireNonNull(job.machine).resume(p, job.goroutine);
    }

    // For the search for lock holders

    /** Whether a goroutine that may hold a lock is being kept from running. */
    boolean keepsAny() {
        return policy.preempted() > 0 || (hasGroups() && policy.deferred() > 0);
    }

    boolean hasLeftItsGroup(LiveJob job) {
        return hasGroups() && job.goroutine.group() != job.share.group;
    }

    List<Job> waiting() {
        lock.acquire();
        try {
            return policy.waiting();
        } finally {
            lock.release();
        }
    }

    void setWanted(Job job, boolean wanted) {
        lock.acquire();
        policy.setWanted(job, wanted);
        lock.release();
        if (wanted) scheduler.lookForWork();
    }
}
