package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets the Ps, from observations and the time alone. Queued goroutines go ahead of jobs, which take turns of a
 * slice, and have a P for at least a quarter of a slice after each slice without one.
 */
final class Policy {
    private static final long MAX_BLOCKED_NANOS = 10_000_000;
    private static final int PART = 4;

    private final long slice;
    private final ArrayList<Job> waiting = new ArrayList<>();
    private int jobs;
    private volatile int waitingCount;
    private long lastServed;
    private long protectedUntil;

    Policy(long slice) {
        this.slice = slice;
    }

    int waitingCount() {
        return waitingCount;
    }

    void decide(Observation seen) {
        boolean queued = seen.globalQueue > 0;
        for (ProcessorView view : seen.processors) queued |= view.queued > 0 || view.nextTimer <= seen.now;
        boolean contended = seen.idleProcessors == 0 || seen.spareThreads == 0;
        boolean owed = !waiting.isEmpty() && seen.now - lastServed >= slice;
        if (owed) protectedUntil = seen.now + slice / PART;
        seen.nextPass = NEVER;
        for (ProcessorView view : seen.processors) {
            view.endsChain = view.chainFor >= slice;
            view.servesJob = owed && view.job == null;
            view.action = decide(seen, view, view.retiring || (contended && queued), contended && !waiting.isEmpty());
        }
    }

    private Action decide(Observation seen, ProcessorView view, boolean queued, boolean jobsWait) {
        if (view.activity == Activity.BLOCKED) {
            return queued || jobsWait || view.heldFor >= MAX_BLOCKED_NANOS ? Action.HAND_OFF : Action.NONE;
        }
        Job job = view.job;
        if (job == null) {
            boolean isLong = view.heldFor >= slice && (view.cpuOfRun < 0 || view.cpuOfRun >= slice / PART);
            return view.activity == Activity.COMPUTING && isLong && (queued || jobsWait) ? Action.ENROL : Action.NONE;
        }
        lastServed = seen.now;
        job.used += view.jobProgress;
        job.turnLeft -= view.jobProgress;
        boolean mayCutIn = seen.now >= protectedUntil && (seen.spareThreads > 0 || job.turnLeft <= 0);
        if (queued && mayCutIn) return Action.PREEMPT_FOR_QUEUES;
        return jobsWait && job.turnLeft <= 0 ? Action.PREEMPT_FOR_JOB : Action.NONE;
    }

    @Nullable
    Job next() {
        return waiting.isEmpty() ? null : waiting.getFirst();
    }

    @Nullable
    Job nextWithThread() {
        for (Job job : waiting) {
            if (job.hasThread()) return job;
        }
        return null;
    }

    void enrolled(Job job, long used, long now) {
        waiting.ensureCapacity(++jobs);
        job.used = used;
        job.become(Job.State.RUNNING);
    }

    void preempted(Job job, long now) {
        if (job.turnLeft > 0) waiting.addFirst(job);
        else waiting.addLast(job);
        job.become(Job.State.WAITING);
        waitingCount = waiting.size();
    }

    void resumed(Job job, long now) {
        leave(job, Job.State.RUNNING);
        if (job.turnLeft <= 0) job.turnLeft = slice;
    }

    void finished(Job job, long now) {
        jobs--;
        leave(job, Job.State.DONE);
    }

    private void leave(Job job, Job.State next) {
        if (job.isWaiting()) waiting.remove(job);
        job.become(next);
        waitingCount = waiting.size();
    }
}
