package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import dev.gosched.internal.preempt.Share.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets the Ps. It uses only observations and the time, so a table or a simulation can drive it.
 *
 * <p>There are two kinds of work. The run queues hold <em>short work</em>: goroutines that are presumed to stop soon.
 * Each group's {@link Line} holds its jobs. Short work may take a P from a job at once, up to a share of the Ps. Since
 * it may turn out to be a job itself, that needs threads and memory for one more job. Without them, jobs run to their
 * end as on the JDK's scheduler.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // it is written under one lock
final class Policy {
    // A blocked M loses its P after this long even if nothing waits, so that sysmon can sleep.
    private static final long MAX_BLOCKED_NANOS = 10_000_000;
    // A collection or a busy machine stretches a G's time on a P, so a job must also have used a quarter slice of CPU.
    private static final int LEAST_CPU_PART = 4;
    // A run is slow if it exceeds a tenth of a slice. Short work may wait about as long before another P is brought in.
    private static final int SLOW_PART = 10;

    // Each finite job holds a thread. There may be this many, and two for each P.
    private static final int MOST_EXTRA_JOBS = 128;
    // An M that waits inside the JVM, as for a class initialiser, waits for another thread, so more Ms seldom help.
    // Beyond this many such Ms, each further hand-off is delayed more than the last.
    private static final int PROMPT_WAITS_IN_JVM = 32;

    // Freezing and thawing cost more than they save for a job that soon ends, so this many for each P may run on.
    private static final int RUNNING_ON_PER_P = 2;

    private final long slice;
    private final int maxThreads;
    private final Shares shares;
    private final ShortShare shortShare;
    private final HeapBudget heap = new HeapBudget();

    private volatile int preempted;
    private volatile int deferred;
    private volatile int running;
    /** How many running jobs it takes for an idle M to cut in on one: as many as there are Ps, unless none gives way. */
    private volatile int cutInFrom = Integer.MAX_VALUE;

    private volatile boolean hasWork;
    /** The group of the next job, if that is held back. */
    private volatile @Nullable Share heldNext;

    private volatile boolean defersStarts;
    private volatile long oldestWait = NEVER;

    /** The total by which recent runs of short work have exceeded the limit for a slow run. */
    private long slowness;

    private long nextWaitInJvm;

    // The findings of the last pass.
    private boolean contended;
    private boolean anyHeld;
    private long queuedFor;
    private boolean hasRoom = true;
    private boolean mayAdd = true;
    private int shortPs;

    Policy(long slice, int maxThreads) {
        this.slice = slice;
        this.maxThreads = maxThreads;
        this.shares = new Shares(slice);
        this.shortShare = new ShortShare(slice);
    }

    // For any thread

    int preempted() {
        return preempted;
    }

    int deferred() {
        return deferred;
    }

    /** Whether an idle P should take a job. */
    boolean hasWork() {
        return hasWork;
    }

    /** Whether that job's group is held back, and is ahead of this one. The answer may be stale. */
    boolean hasOnlyWorkAheadOf(Share share) {
        Share held = heldNext;
        return held != null && share.standing != Standing.LIMITED && share.virtualTime < held.virtualTime;
    }

    /** Whether every P has a job, and short work may take the P of one at once. */
    boolean mayCutIn() {
        return running >= cutInFrom;
    }

    /** Whether the last spare Ms are reserved for goroutines that have started, so that new ones go to the backlog. */
    boolean defersStarts() {
        return defersStarts;
    }

    /** When the runnable goroutine that had waited longest at the last pass began to wait, or NEVER. */
    long oldestWait() {
        return oldestWait;
    }

    // The pass

    void decide(Observation seen) {
        for (Step step : Step.IN_ORDER) step.take(this, seen);
    }

    /**
     * The steps of a pass. Calling them through a table stops the JIT compiling them as one, which takes over half a
     * second.
     */
    private enum Step {
        ACCOUNT {
            @Override
            void take(Policy policy, Observation seen) {
                policy.account(seen);
            }
        },
        WEIGH_GROUPS {
            @Override
            void take(Policy policy, Observation seen) {
                policy.weighGroups(seen);
            }
        },
        END_PASS_OF_LINES {
            @Override
            void take(Policy policy, Observation seen) {
                policy.endPassOfLines(seen);
            }
        },
        DIVIDE_PROCESSORS {
            @Override
            void take(Policy policy, Observation seen) {
                policy.divideProcessors(seen);
            }
        },
        JUDGE_QUEUES {
            @Override
            void take(Policy policy, Observation seen) {
                policy.judgeQueues(seen);
            }
        },
        JUDGE_EACH_PROCESSOR {
            @Override
            void take(Policy policy, Observation seen) {
                policy.judgeEachProcessor(seen);
            }
        },
        MAKE_ROOM_FOR_SHORT_WORK {
            @Override
            void take(Policy policy, Observation seen) {
                policy.makeRoomForShortWork(seen);
            }
        },
        MAKE_ROOM_FOR_JOBS {
            @Override
            void take(Policy policy, Observation seen) {
                policy.makeRoomForJobs(seen);
            }
        },
        BALANCE {
            @Override
            void take(Policy policy, Observation seen) {
                policy.balance(seen);
            }
        };

        static final Step[] IN_ORDER = values();

        abstract void take(Policy policy, Observation seen);
    }

    private void weighGroups(Observation seen) {
        contended = seen.idleProcessors == 0 || seen.spareThreads == 0;
        boolean anyQueued = seen.globalQueue > 0;
        for (ProcessorView view : seen.processors) anyQueued |= view.waitAt(seen.now) >= 0;
        anyHeld = shares.update(seen.now, seen.elapsed, seen.processors.size(), contended, anyQueued);
    }

    private void judgeQueues(Observation seen) {
        queuedFor = seen.globalQueue > 0 ? seen.globalWait : -1;
        for (ProcessorView view : seen.processors) queuedFor = Math.max(queuedFor, view.waitAt(seen.now));
        if (queuedFor >= 0) oldestWait = Math.min(oldestWait, seen.now - queuedFor);
        boolean isShareAtStake =
                hasWork && shortPs > 0 && (shortShare.alternates() || shortPs > shortShare.allowedPs());
        seen.nextPass =
                anyHeld ? seen.now + slice / SLOW_PART : isShareAtStake ? seen.now + 2 * slice / SLOW_PART : NEVER;

        // Once jobs have every thread but the reserve, a new goroutine that joined the backlog might never begin.
        boolean usesReserve = seen.spareThreads <= reserve(seen) && seen.spareThreads > reserve(seen) / 2;
        seen.defersQueued = contended && queuedFor >= slice && slowness >= mostSlowness(seen) && !usesReserve;
        if (seen.defersQueued) slowness = 0;
        cutInFrom =
                seen.mayCutIn && (shortShare.allowedPs() > 0 || anyHeld) ? seen.processors.size() : Integer.MAX_VALUE;
        seen.screens = deferred > 0 || defersStarts || anyHeld;
        seen.leavesShortWork = queuedFor >= 0 && shortPs >= shortShare.allowedPs();
    }

    private void judgeEachProcessor(Observation seen) {
        for (ProcessorView view : seen.processors) decideAlone(seen, view, contended && (queuedFor >= 0 || hasWork));
    }

    private void account(Observation seen) {
        heap.observe(seen.heapUsed);
        shortPs = 0;
        for (ProcessorView view : seen.processors) {
            Job job = view.job;
            if (job != null) {
                // Endless jobs that cannot be frozen crowd the cores, so their turns are measured by the clock.
                boolean byClock = job.share.line.hasGivenUp();
                job.share.line.progress(job, byClock ? Math.min(seen.elapsed, slice) : view.jobProgress);
                heap.allocated(job, view.jobAllocation);
                if (!job.isEndless && job.used >= slice && job.order < job.share.leader) {
                    job.share.leader = job.order;
                    job.share.lead = view.jobProgress;
                }
            } else if (view.activity != Activity.IDLE) {
                shortPs++;
                // A long gap between two passes is a pause of the whole JVM, or a time with idle Ps.
                long time = view.activity == Activity.BLOCKED ? 0 : Math.min(seen.elapsed, slice);
                slowness += time - view.dispatched * (slice / SLOW_PART);
            }
        }
        slowness = Math.clamp(slowness, 0, mostSlowness(seen));
    }

    /**
     * The slowness at which a backlog forms: more than a slice on every P, so that a few long runs among short ones do
     * not.
     */
    private long mostSlowness(Observation seen) {
        return seen.processors.size() * slice * 3 / 2;
    }

    /** How many of the last Ms jobs leave to short work. */
    private int reserve(Observation seen) {
        return Math.min(2 * seen.processors.size() + 6, maxThreads / 4);
    }

    private void endPassOfLines(Observation seen) {
        int procs = seen.processors.size();
        int finite = 0;
        for (Share share : shares.active()) finite += share.line.finite();
        int reserve = reserve(seen);
        hasRoom = heap.allowsAnother(seen.heapLimit, preempted);
        boolean mayGrow = hasRoom && finite < MOST_EXTRA_JOBS + 2 * procs;
        mayAdd = mayGrow && (seen.spareThreads > reserve || reserve == 0);
        seen.mayCutIn = mayGrow && seen.now >= nextWaitInJvm;
        defersStarts = preempted > 0 && seen.spareThreads <= reserve / 2 && reserve > 0;
        // Jobs that cannot be frozen all run at once, and would slow the oldest down.
        int mostInProgress = !mayAdd ? 0 : seen.canFreeze ? Integer.MAX_VALUE : 2 * procs;
        long oldest = NEVER;
        for (Share share : shares.active()) {
            share.line.endPass(share.lead, procs, hasRoom, mostInProgress);
            if (mayGrow && !mayAdd && seen.spareThreads > reserve / 4) share.line.giveTurnToStarted();
            share.lead = 0;
            share.leader = Long.MAX_VALUE;
            if (share.standing != Standing.LIMITED && share.line.hasWaiting())
                oldest = Math.min(oldest, share.line.oldestWait());
        }
        seen.mostRunningOn = mayJobsRunOn() ? RUNNING_ON_PER_P * procs : 0;
        oldestWait = oldest;
        publishNext();
    }

    /** Whether jobs are finishing, and no group could lose by one that runs without a P. */
    private boolean mayJobsRunOn() {
        Share only = shares.active().size() == 1 ? shares.active().getFirst() : null;
        return only != null && !only.group.hasLimit() && only.line.seemsToFinishJobs();
    }

    private void divideProcessors(Observation seen) {
        shortShare.update(seen, shares.active(), shortPs);
        if (!seen.mayCutIn && preempted > 0) shortShare.withhold();
    }

    /** What can be decided for a P without looking at the others. */
    private void decideAlone(Observation seen, ProcessorView view, boolean anyWait) {
        Job job = view.job;
        view.action = Action.NONE;
        view.endsChain = view.chainFor >= slice;
        view.takesGlobalShare = contended && job == null && seen.globalQueue > 0;
        view.servesJob = false;
        view.helps = null;
        if (view.activity == Activity.BLOCKED) {
            if (anyWait || view.retiring || view.heldFor >= MAX_BLOCKED_NANOS) view.action = handOff(seen, view);
        } else if (job != null) {
            if (view.retiring || (job.share.standing == Standing.LIMITED && !job.isWanted))
                view.action = Action.PREEMPT_FOR_QUEUES;
        } else if (view.activity == Activity.COMPUTING) {
            boolean isLong = view.heldFor >= slice && (view.cpuOfRun < 0 || view.cpuOfRun >= slice / LEAST_CPU_PART);
            if ((isLong && (contended || view.retiring)) || (view.share != null && view.share.isHeld())) {
                view.action = Action.ENROL;
                seen.nextPass = seen.now;
            } else if (anyWait && view.heldFor < slice) {
                seen.nextPass = Math.min(seen.nextPass, seen.now + slice - view.heldFor);
            }
        }
    }

    private Action handOff(Observation seen, ProcessorView view) {
        // In a tight heap the M probably waits for a collection, and so would each goroutine that began in its place.
        boolean isPrompt = hasRoom && seen.waitsInJvm < PROMPT_WAITS_IN_JVM;
        if (!view.waitsInJvm || view.retiring || isPrompt) return Action.HAND_OFF;
        Job next = next();
        if (next != null && next.hasThread()) return Action.HAND_OFF_TO_JOB;
        if (seen.now < nextWaitInJvm) return Action.NONE;
        long excess = seen.waitsInJvm / PROMPT_WAITS_IN_JVM;
        nextWaitInJvm = seen.now + Math.max(excess * excess * slice / SLOW_PART, hasRoom ? 0 : slice);
        return Action.HAND_OFF;
    }

    /**
     * Preempts the job that can best wait, unless the Ps that already run short work will reach the waiting work soon.
     */
    private void makeRoomForShortWork(Observation seen) {
        if (!contended || queuedFor < 0 || !seen.mayCutIn || (shortPs > 0 && queuedFor < slice / SLOW_PART / 2)) return;
        ProcessorView victim = null;
        for (ProcessorView view : seen.processors) {
            Job job = view.job;
            if (job == null || view.action != Action.NONE) continue;
            // With no M to spare, preempting helps only if the job gives its M up, so that is tried once a slice.
            if (givesWay(job, shortPs)
                    && (seen.spareThreads > 0 || view.heldFor >= slice)
                    && (victim == null || yieldsBefore(view, victim, seen.now))) victim = view;
        }
        if (victim == null) return;
        victim.action = Action.PREEMPT_FOR_QUEUES;
        shortPs++;
    }

    /** Whether a running job may lose its P to short work that has this many Ps already. */
    private boolean givesWay(Job job, int takenPs) {
        return job.share.isHeld()
                ? !job.isWanted
                : (takenPs < shortShare.allowedPs() && !job.share.line.isAboutToFinish(job));
    }

    private static boolean yieldsBefore(Job one, Job other) {
        if (one.isWanted != other.isWanted) return other.isWanted;
        return one.share != other.share ? one.share.virtualTime > other.share.virtualTime : Line.precedes(other, one);
    }

    private static boolean yieldsBefore(ProcessorView first, ProcessorView second, long now) {
        Job one = Objects.requireNonNull(first.job);
        Job other = Objects.requireNonNull(second.job);
        // Of two like endless jobs, prefer to preempt the one on whose P the work is waiting.
        boolean areAlike =
                one.isEndless && other.isEndless && one.share == other.share && one.isWanted == other.isWanted;
        return areAlike ? first.waitAt(now) > second.waitAt(now) : yieldsBefore(one, other);
    }

    /**
     * Finds a P for the next job: one that short work holds beyond its share, or else that of a job which it outranks.
     */
    private void makeRoomForJobs(Observation seen) {
        Job next = next();
        if (!contended || next == null) return;
        int surplus = next.share.isHeld() && !next.isWanted
                ? 0
                : Math.min(shortPs - shortShare.allowedPs(), preempted + deferred);
        ProcessorView victim = null;
        for (ProcessorView view : seen.processors) {
            Job job = view.job;
            if (view.action != Action.NONE || view.activity == Activity.IDLE) continue;
            if (job == null) view.servesJob = surplus-- > 0;
            else if (outranks(next, job) && (victim == null || yieldsBefore(view, victim, seen.now))) victim = view;
        }
        if (victim == null) return;
        victim.action = Action.PREEMPT_FOR_JOB;
        if (seen.processors.size() > 2 && preempted + deferred > 1) seen.nextPass = seen.now; // others may be due too
    }

    private boolean outranks(Job waiting, Job running) {
        if (waiting.state() == Job.State.DEFERRED && waiting.turnLeft <= 0 && !mayAdd) return false;
        if (waiting.share == running.share) return waiting.share.line.outranks(waiting, running);
        return !running.isWanted && (waiting.isWanted || shares.isBehind(waiting.share, running.share));
    }

    private void balance(Observation seen) {
        if (contended) Balance.decide(seen, slice / SLOW_PART);
    }

    // Between passes

    /** The job that the next P to come free should run. */
    @Nullable
    Job next() {
        return next(false);
    }

    /** Like {@link #next()}, among the jobs that are still on their own Ms, for when no other M can be had. */
    @Nullable
    Job nextWithThread() {
        return next(true);
    }

    private @Nullable Job next(boolean withThread) {
        if (preempted + deferred == 0) return null;
        Job best = null;
        List<Share> active = shares.active();
        for (int i = 0; i < active.size(); i++) {
            Share share = active.get(i);
            if (!share.line.hasWaiting()) continue;
            Job job = withThread ? share.line.nextWithThread() : share.line.next(mayAdd);
            boolean isBarred = share.standing == Standing.LIMITED || share.line.running() >= share.mostRunning;
            Job holder = isBarred || share.isHeld() ? share.line.firstWanted() : null;
            if (holder != null && (!withThread || holder.hasThread())) job = holder;
            if (job == null || (isBarred && !job.isWanted)) continue;
            if (best == null
                    || (job.isWanted != best.isWanted ? job.isWanted : share.virtualTime < best.share.virtualTime))
                best = job;
        }
        return best;
    }

    private void publishNext() {
        Job next = next();
        hasWork = next != null;
        heldNext = next != null && next.share.isHeld() && !next.isWanted ? next.share : null;
    }

    /** Whether an idle M that cuts in should take the P of this running job, in preference to that of another, if any. */
    boolean isBetterToCutInOn(Job job, @Nullable Job other) {
        return givesWay(job, 0) && (other == null || yieldsBefore(job, other));
    }

    /** Whether a P whose job has just finished should take the next, even if short work waits. */
    boolean prefersNextJob() {
        Job next = next();
        if (next == null || next.share.isHeld()) return false;
        return shortPs >= shortShare.allowedPs() || (next.state() == Job.State.DEFERRED && next.turnLeft > 0);
    }

    /** The jobs that wait, deferred ones included. */
    List<Job> waiting() {
        List<Job> jobs = new ArrayList<>();
        for (Share share : shares.active()) share.line.copyWaitingTo(jobs);
        return jobs;
    }

    void wake(Share share, long now) {
        shares.wake(share, now);
    }

    void defer(Job job, long now) {
        wake(job.share, now);
        job.share.line.defer(job, now);
        deferred = deferred + 1;
        if (job.share.standing != Standing.LIMITED) hasWork = true;
    }

    /** Makes a job of a goroutine that has a P. */
    void enrol(Job job, long used, long allocated, long now) {
        wake(job.share, now);
        heap.began(job);
        heap.allocated(job, allocated);
        job.used = used;
        running = running + 1;
        job.share.line.run(job);
    }

    void preempt(Job job, long now) {
        job.share.line.preempt(job, now);
        preempted = preempted + 1;
        running = running - 1;
        publishNext();
    }

    void resume(Job job) {
        if (job.isWaiting()) {
            preempted = preempted - 1;
        } else {
            deferred = deferred - 1;
            heap.began(job);
        }
        running = running + 1;
        if (job.share.standing == Standing.AHEAD && !job.isWanted) shares.servedForWantOfOthers(job.share);
        job.share.line.run(job);
        publishNext();
    }

    void finish(Job job, long length) {
        if (job.isWaiting()) preempted = preempted - 1;
        else running = running - 1;
        heap.finished(job);
        job.share.line.finish(job, length);
        publishNext();
    }

    void setWanted(Job job, boolean wanted) {
        job.share.line.setWanted(job, wanted);
        publishNext();
    }
}
