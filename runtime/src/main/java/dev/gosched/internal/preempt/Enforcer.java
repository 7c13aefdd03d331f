package dev.gosched.internal.preempt;

import dev.gosched.internal.preempt.Observer.Watched;
import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.queue.Ring;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the {@link Policy}'s decisions, on sysmon's thread. A decision whose M has moved on since it was observed is
 * dropped, and the next pass decides again.
 */
final class Enforcer {
    // A job that lost its P to the run queues usually has one again by then, and never needs freezing.
    private static final long GRACE_NANOS = 500_000;

    private final Scheduler scheduler;
    private final Preemption jobs;
    private final Freezer freezer;
    private final long slice;
    private final Ring<LiveJob> unfrozen = new Ring<>();

    Enforcer(Scheduler scheduler, Preemption jobs, Freezer freezer) {
        this.scheduler = scheduler;
        this.jobs = jobs;
        this.freezer = freezer;
        this.slice = scheduler.settings().slice();
    }

    /** True if a blocked M lost its P, so that more may follow. */
    boolean act(Observation seen, List<Watched> processors) {
        if (seen.spareThreads == 0) resumeJobsOnIdlePs();
        boolean handedOff = false;
        for (Watched view : processors) {
            if (view.endsChain) view.p.request(Processor.END_SLICE);
            if (view.servesJob) view.p.request(Processor.SERVE_PREEMPTED);
            if (view.action != Action.NONE) handedOff |= act(view, seen.now) && view.action == Action.HAND_OFF;
        }
        freezeWaitingJobs(seen.now);
        return handedOff;
    }

    private boolean act(Watched view, long now) {
        Machine m = Objects.requireNonNull(view.machine());
        Processor taken = null;
        try (Machine.Claim claim = m.tryClaim()) {
            if (claim == null || !view.isUnchanged()) return false;
            Fiber fiber = m.mounted();
            if (view.action == Action.HAND_OFF) {
                claim.handOff();
            } else if (fiber == null) {
                return false;
            } else if (view.action == Action.ENROL) {
                jobs.enrol(m, claim, new LiveJob(fiber.goroutine()), Math.max(view.cpuOfRun, slice));
            } else if (view.job instanceof LiveJob job && job.machine == m) {
                taken = preempt(
                        job, m, claim, view.heldFor, view.action == Action.PREEMPT_FOR_JOB ? now : now + GRACE_NANOS);
            }
        }
        if (taken != null) passOn(taken, view.action == Action.PREEMPT_FOR_JOB, now);
        if (view.action == Action.HAND_OFF) passOnInterrupt(m);
        return true;
    }

    private @Nullable Processor preempt(LiveJob job, Machine m, Machine.Claim claim, long heldFor, long freezeAt) {
        // Blame takes a stack for each report, so it hears once for each slice, however often that was cut short.
        long unblamed = job.used - job.blamed >= slice ? job.used - job.blamed : 0;
        job.blamed += unblamed;
        Processor taken = claim.preempt();
        scheduler.preempted(m, job.goroutine, heldFor, unblamed);
        job.freezeAt = Math.max(job.freezeAt, freezeAt);
        unfrozen.remove(job);
        unfrozen.addLast(job);
        jobs.queue(job);
        return taken;
    }

    private void passOn(Processor p, boolean toJob, long now) {
        boolean resumed = false;
        try {
            if (!toJob) return;
            freezeWaitingJobs(now); // before the next is thawed, so that the two do not compete for a core
            resumed = jobs.resumeMounted(p, false);
            if (!resumed) p.request(Processor.SERVE_PREEMPTED);
        } finally {
            if (!resumed) scheduler.release(p);
        }
    }

    /** A direct mount does not fence, so in rare cases an interrupt has missed the M that now waits for it. */
    private static void passOnInterrupt(Machine m) {
        Fiber fiber = m.mounted();
        if (fiber != null && fiber.thread().isInterrupted() && !m.isInterrupted()) fiber.copyInterruptStatusTo(m);
    }

    /** Gives an M whose goroutine computes with no P an idle one, or else makes that goroutine wait like any other job. */
    void bringBack(Machine m, long now) {
        try (Machine.Claim claim = m.tryClaim()) {
            Fiber fiber = m.mounted();
            if (claim == null || fiber == null || !m.isBlocked() || claim.takeIdleProcessor()) return;
            preempt(jobs.enrol(m, claim, new LiveJob(fiber.goroutine()), slice), m, claim, slice, now);
        }
    }

    /** Asks again until it works, since freezing fails when it meets the goroutine in scheduler code or in an intrinsic. */
    private void freezeWaitingJobs(long now) {
        for (LiveJob job = unfrozen.first(), next; job != null; job = next) {
            next = unfrozen.after(job);
            if (!job.shouldBeFrozen() || job.freeze() == LiveJob.Freeze.FROZEN) unfrozen.remove(job);
            else if (now >= job.freezeAt) freezer.freeze(job);
        }
    }

    /** With no M to spare, only a job that brings its own can use a P. */
    private void resumeJobsOnIdlePs() {
        for (Processor p; jobs.hasWork() && (p = scheduler.takeIdleProcessor()) != null; ) {
            // A P that is leaving must stay idle, to be found there.
            if (p.isRequested(Processor.RETIRE) || !jobs.resumeMounted(p, true)) {
                scheduler.release(p);
                return;
            }
        }
    }
}
