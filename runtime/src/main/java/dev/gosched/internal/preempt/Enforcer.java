package dev.gosched.internal.preempt;

import dev.gosched.internal.preempt.Observer.Watched;
import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.ArrayList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the {@link Policy}'s decisions, on sysmon's thread. If an M has switched to another G since it was
 * observed, the decision about it is dropped, and the next pass decides again.
 */
final class Enforcer {
    private final Scheduler scheduler;
    private final Preemption jobs;
    private final Observer observer;
    private final Freezer freezer;
    private final long slice;
    private final ArrayList<LiveJob> unfrozen = new ArrayList<>();

    Enforcer(Scheduler scheduler, Preemption jobs, Observer observer, Freezer freezer) {
        this.observer = observer;
        this.scheduler = scheduler;
        this.jobs = jobs;
        this.freezer = freezer;
        this.slice = scheduler.settings().slice();
    }

    /** Carries out one pass. Returns true if it handed off a P, in which case more Ms may be about to block. */
    boolean act(Observation seen) {
        if (seen.spareThreads == 0) resumeJobsOnIdlePs();
        boolean handedOff = false;

        if (seen.defersQueued) deferQueued(seen);
        for (Watched view : observer.processors()) {
            makeRequests(seen, view);

            if (view.action != Action.NONE) handedOff |= act(seen, view);
        }
        freezeWaitingJobs(seen);
        return handedOff;
    }

    private void makeRequests(Observation seen, Watched view) {
        Processor p = view.p;
        if (view.endsChain) p.request(Processor.END_SLICE);
        if (view.takesGlobalShare) p.request(Processor.TAKE_GLOBAL_SHARE);
        if (view.helps instanceof Watched slowest) p.requestHelpFor(slowest.p, view.helpCount);
        if (view.servesJob) p.request(Processor.SERVE_PREEMPTED);
        p.take(Processor.ADMIT_ANY);
        if (!seen.screens && !seen.defersQueued && !jobs.hasGroups()) p.take(Processor.SCREEN);
        else if (!p.isRequested(Processor.SCREEN)) p.request(Processor.SCREEN);
    }

    /**
     * Moves the run queues to the backlog. The rings go first, since they were filled from the head of the global
     * queue.
     */
    private void deferQueued(Observation seen) {
        for (boolean any = true; any; ) {
            any = false;
            for (Watched view : observer.processors()) any |= view.queued-- > 0 && defer(view.p.steal());
        }
        for (int left = seen.globalQueue; left > 0 && defer(scheduler.pollGlobal()); ) left--;
    }

    private boolean defer(@Nullable Goroutine g) {
        if (g == null) return false;
        if (jobs.defer(g)) return true;
        scheduler.ready(g);
        return false;
    }

    /** True if it handed a P off. */
    private boolean act(Observation seen, Watched view) {
        Machine m = Objects.requireNonNull(view.machine());
        boolean blocked = view.action == Action.HAND_OFF || view.action == Action.HAND_OFF_TO_JOB;
        boolean toJob = view.action == Action.PREEMPT_FOR_JOB || view.action == Action.HAND_OFF_TO_JOB;
        Processor taken = null;
        try (Machine.Claim claim = m.tryClaim()) {
            if (claim == null || !view.isUnchanged()) return false;
            Fiber fiber = m.mounted();
            if (blocked) {
                taken = claim.takeFromBlocked();
            } else if (fiber != null && view.action == Action.ENROL) {
                long used = Math.max(view.cpuOfRun, Math.min(view.heldFor, slice));
                view.countFromNow(jobs.enrol(m, claim, fiber.goroutine(), used, view.allocationOfRun()));
            } else if (fiber != null && view.job instanceof LiveJob job) {
                taken = jobs.preempt(
                        job, m, claim, view.heldFor, toJob || job.share.standing == Share.Standing.LIMITED);
            }
        }
        if (taken != null) passOn(seen, taken, toJob);
        if (blocked) passOnInterrupt(m);
        if (view.waitsInJvm) observer.noteWaitInJvm(m);
        return blocked;
    }

    private void passOn(Observation seen, Processor p, boolean toJob) {
        boolean resumed = false;
        try {
            if (!toJob) return;
            freezeWaitingJobs(seen); // before the next is thawed, so that the two do not compete for a core
            resumed = jobs.resumeMounted(p, false);
            if (!resumed) p.request(Processor.SERVE_PREEMPTED);
        } finally {
            if (!resumed) scheduler.release(p);
        }
    }

    /**
     * Copies a goroutine's interrupt to its blocked M. A direct mount has no fence, so the M can, rarely, have missed
     * it.
     */
    private static void passOnInterrupt(Machine m) {
        Fiber fiber = m.mounted();
        if (fiber != null && fiber.thread().isInterrupted() && !m.isInterrupted()) fiber.copyInterruptStatusTo(m);
    }

    /** Gives an idle P to an M whose goroutine computes without one. If no P is idle, it preempts the goroutine. */
    void bringBack(Machine m) {
        try (Machine.Claim claim = m.tryClaim()) {
            Fiber fiber = m.mounted();
            if (claim == null || fiber == null || !m.isBlocked() || claim.takeIdleProcessor()) return;
            jobs.preempt(jobs.enrol(m, claim, fiber.goroutine(), slice, 0), m, claim, slice, true);
        }
    }

    /** Retries on every pass, since freezing fails while the goroutine is in scheduler code or in an intrinsic. */
    private void freezeWaitingJobs(Observation seen) {
        jobs.movePreemptedTo(unfrozen);
        int runningOn = 0;
        for (int i = unfrozen.size() - 1; i >= 0; i--) {
            LiveJob job = unfrozen.get(i);
            job.isToBeFrozen = job.shouldBeFrozen() && job.freeze() != LiveJob.Freeze.FROZEN;
            if (!job.isToBeFrozen) unfrozen.remove(i);
            else if (runningOn < seen.mostRunningOn && job.isYoung(seen.now, slice)) runningOn++;
            else if (seen.now >= job.freezeAt) freezer.freeze(job, unfrozen.size() - seen.processors.size());
        }
    }

    /** When no M can be had, only a job that is still on its own M can use an idle P. */
    private void resumeJobsOnIdlePs() {
        for (Processor p; jobs.hasWork() && (p = scheduler.takeIdleProcessor()) != null; ) {
            // A P that is being retired must stay on the idle list, where the resizing thread looks for it.
            if (p.isRequested(Processor.RETIRE) || !jobs.resumeMounted(p, true)) {
                scheduler.release(p);
                return;
            }
        }
    }
}
