package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.preempt.ProcessorView.Action;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import dev.gosched.internal.preempt.Share.Standing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/**
 * Drives the real {@link Policy} with a model of Ps, run queues, threads and a heap. There is a core for each P, and switching
 * is free. Without freezing, preempted jobs run on and share the cores with the Ps.
 */
final class Simulation {
    static final long MS = 1_000_000;
    static final long SECOND = 1000 * MS;
    static final long SLICE = 10 * MS;
    static final long ENDLESS = Long.MAX_VALUE / 4;

    private static final long LONGEST_STEP = MS;
    private static final long SHORTEST_STEP = MS / 20;
    private static final int GLOBAL_QUEUE_INTERVAL = 61;

    /** One run of a goroutine, from becoming runnable until it parks or ends. */
    final class Run {
        final long readyAt;
        final long length;
        Share share = defaultShare;

        /** What it allocates as it begins, and keeps to its end. */
        long bytes;

        /** Whether its goroutine has run before, and so is woken on some P, where a new one joins the global queue. */
        boolean isWoken;

        Runnable atEnd = () -> {};

        long used;
        long begunAt = NEVER;
        long endedAt = NEVER;

        private long lastRan;
        private long longestWait;
        private long queuedAt;
        private long usedAtPass;
        private RunJob job;

        private Run(long readyAt, long length) {
            this.readyAt = readyAt;
            this.length = length;
            this.lastRan = readyAt;
        }

        boolean hasEnded() {
            return endedAt != NEVER;
        }

        /** The longest time for which it has been runnable and has not run, the present one included. */
        long longestWait() {
            return hasEnded() ? longestWait : Math.max(longestWait, now - lastRan);
        }

        /** From becoming runnable to its end, or to now. */
        long latency() {
            return Math.min(endedAt, now) - readyAt;
        }
    }

    private static final class RunJob extends ModelJob {
        final Run run;

        RunJob(Run run) {
            super(run.share);
            this.run = run;
            this.hasStarted = run.isWoken;
        }
    }

    private static final class P extends ProcessorView {
        final ArrayDeque<Run> queue = new ArrayDeque<>();
        Run current;
        boolean hasMachine;
        long dispatches;
        long dispatchesAtPass;
        long dispatchesAtGlance;
        long runStart;
        boolean mustServeJob;
        boolean mustTakeShare;
        boolean admitsAny;
        P needy;
        int needed;
    }

    final int procs;
    final Random random;
    long now;
    long heapLimit = 1L << 40;

    int mostThreads;
    int mostInProgress;
    long mostLiveBytes;

    private final boolean freezes;
    private final int maxThreads;
    private final Policy policy;
    private final Share defaultShare = new Share(new Group("default"), SLICE);
    private final Observation seen = new Observation();
    private final List<P> ps = new ArrayList<>();
    private final ArrayDeque<Run> global = new ArrayDeque<>();
    private final PriorityQueue<Run> future = new PriorityQueue<>(Comparator.comparingLong(run -> run.readyAt));
    private final List<Run> preempted = new ArrayList<>();
    private boolean hasGroups;
    private int threads;
    private int inProgress;
    private int inLocalQueues;
    private long liveBytes;
    private long garbage;

    Simulation(int procs, boolean freezes, int maxThreads) {
        this.procs = procs;
        this.freezes = freezes;
        this.maxThreads = maxThreads;
        this.random = new Random(procs);
        this.policy = new Policy(SLICE, maxThreads);
        for (int i = 0; i < procs; i++) ps.add(new P());
        seen.processors = ps;
        seen.canFreeze = freezes;
    }

    Share group(int weight, double limit) {
        hasGroups = true;
        var group = new Group("group");
        group.setWeight(weight);
        group.setLimit(limit);
        return new Share(group, SLICE);
    }

    /** A run that becomes runnable after the delay. */
    Run add(long delay, long length) {
        var run = new Run(now + delay, length);
        future.add(run);
        return run;
    }

    void runFor(long nanos) {
        for (long end = now + nanos; now < end; ) step();
    }

    /** Stops when all have ended, or after that long. */
    void runUntilEnded(List<Run> runs, long atMost) {
        long end = now + atMost;
        for (Run run : runs) {
            while (!run.hasEnded() && now < end) step();
        }
    }

    private void admitArrivals() {
        while (!future.isEmpty() && future.peek().readyAt <= now) {
            Run run = future.poll();
            run.queuedAt = now;
            if (run.isWoken) inLocalQueues++;
            (run.isWoken ? ps.get(random.nextInt(procs)).queue : global).add(run);
        }
    }

    private void step() {
        admitArrivals();
        boolean mayRest = seen.leavesShortWork && now < seen.now + SLICE / 5;
        if ((glance() && !mayRest) || now >= Math.min(seen.nextPass, seen.now + SLICE)) pass();
        long step = Math.clamp(seen.nextPass - now, SHORTEST_STEP, LONGEST_STEP);
        int busy = freezes ? 0 : preempted.size();
        for (P p : ps) {
            if (p.current == null) schedule(p);
            if (p.current != null) busy++;
        }
        long cpu = busy <= procs ? step : step * procs / busy;
        now += step;
        for (P p : ps) compute(p, cpu);
        for (int i = preempted.size() - 1; i >= 0 && !freezes; i--) runOn(preempted.get(i), cpu);
        mostThreads = Math.max(mostThreads, threads);
    }

    // The Ms

    private void compute(P p, long cpu) {
        for (long left = cpu; left > 0 && p.current != null; ) {
            Run run = p.current;
            left -= use(run, left);
            if (run.used < run.length) continue;
            end(run);
            if (run.job != null && policy.prefersNextJob()) p.mustServeJob = true;
            p.current = null;
            admitArrivals();
            schedule(p);
        }
    }

    private void runOn(Run run, long cpu) {
        use(run, cpu);
        if (run.used < run.length) return;
        preempted.remove(run);
        threads--;
        end(run);
    }

    private long use(Run run, long cpu) {
        long used = Math.min(cpu, run.length - run.used);
        run.used += used;
        run.share.group.addCpuTime(used);
        run.longestWait = Math.max(run.longestWait, now - run.lastRan);
        run.lastRan = now;
        return used;
    }

    private void end(Run run) {
        if (run.job != null) policy.finish(run.job, run.length);
        run.endedAt = now;
        inProgress--;
        liveBytes -= run.bytes;
        garbage += run.bytes;
        run.atEnd.run();
    }

    /** The M's loop, until it has something to run or goes idle. */
    private void schedule(P p) {
        if (!p.hasMachine && threads == maxThreads) return;
        if (!p.hasMachine) threads++;
        Run run;
        do {
            run = findRunnable(p);
        } while (run != null && run.job == null && defers(run, p));
        if (run == null || preempted.contains(run)) threads--;
        p.hasMachine = false;
        if (run != null) dispatch(p, run);
    }

    private Run findRunnable(P p) {
        if (p.mustTakeShare) takeGlobalShare(p);
        if (p.needy != null) move(p.needy.queue, p.queue, p.needed);
        Run run = p.mustServeJob ? nextJob(p) : null;
        p.mustTakeShare = false;
        p.needy = null;
        p.mustServeJob = false;
        if (run == null && p.dispatches % GLOBAL_QUEUE_INTERVAL == 0) run = global.poll();
        if (run != null) return run;
        if (p.queue.isEmpty()) takeGlobalShare(p);
        for (int i = random.nextInt(procs); p.queue.isEmpty() && inLocalQueues > 0; i++) {
            ArrayDeque<Run> victim = ps.get(i % procs).queue;
            move(victim, p.queue, (victim.size() + 1) / 2);
        }
        if (p.queue.isEmpty()) return nextJob(p);
        inLocalQueues--;
        return p.queue.poll();
    }

    private void takeGlobalShare(P p) {
        inLocalQueues += move(global, p.queue, Math.min(global.size() / procs + 1, 128));
    }

    private int move(ArrayDeque<Run> from, ArrayDeque<Run> to, int count) {
        int moved = 0;
        for (; moved < count && !from.isEmpty(); moved++) {
            from.peek().queuedAt = now;
            to.add(from.poll());
        }
        return moved;
    }

    private Run nextJob(P p) {
        if (!policy.hasWork() || !(policy.next() instanceof RunJob job)) return null;
        p.admitsAny |= !job.hasThread() && job.share.standing == Standing.AHEAD;
        policy.resume(job);
        return job.run;
    }

    private boolean defers(Run run, P p) {
        if (!seen.screens && !seen.defersQueued && !hasGroups) return false;
        wake(run.share);
        Standing standing = run.share.standing;
        boolean due = standing == Standing.LIMITED
                || (standing == Standing.AHEAD && !p.admitsAny)
                || (!run.isWoken && policy.defersStarts());
        if (due) defer(run);
        return due;
    }

    private void wake(Share share) {
        share.hasRun = true;
        policy.wake(share, now);
    }

    private void defer(Run run) {
        run.job = new RunJob(run);
        policy.defer(run.job, now);
    }

    private void dispatch(P p, Run run) {
        p.current = run;
        p.hasMachine = true;
        p.dispatches++;
        if (run.begunAt != NEVER) {
            preempted.remove(run);
            return;
        }
        run.begunAt = now;
        mostInProgress = Math.max(mostInProgress, ++inProgress);
        liveBytes += run.bytes;
        mostLiveBytes = Math.max(mostLiveBytes, liveBytes);
        if (garbage > (heapLimit - liveBytes) / 2) garbage = 0;
    }

    // Sysmon

    private boolean glance() {
        boolean anyStuck = false;
        for (P p : ps) {
            boolean same = p.dispatches == p.dispatchesAtGlance;
            p.dispatchesAtGlance = p.dispatches;
            if (!same) p.runStart = now;
            p.activity = p.current == null ? Activity.IDLE : same ? Activity.COMPUTING : Activity.SWITCHING;
            anyStuck |= p.activity == Activity.COMPUTING;
        }
        return anyStuck && inLocalQueues + global.size() > 0;
    }

    private void pass() {
        observe();
        policy.decide(seen);
        if (seen.spareThreads == 0) resumeJobsOnIdlePs();
        if (seen.defersQueued) deferQueued();
        for (P p : ps) act(p);
    }

    private void observe() {
        seen.elapsed = now - seen.now;
        seen.now = now;
        seen.globalQueue = global.size();
        seen.globalWait = global.isEmpty() ? 0 : now - global.peek().queuedAt;
        seen.spareThreads = maxThreads - threads;
        seen.heapUsed = liveBytes + garbage;
        seen.heapLimit = heapLimit;
        seen.idleProcessors = 0;
        for (P p : ps) {
            Run run = p.current;
            p.dispatched = p.dispatches - p.dispatchesAtPass;
            p.dispatchesAtPass = p.dispatches;
            p.heldFor = now - p.runStart;
            p.queued = p.queue.size();
            p.queueWait = p.queue.isEmpty() ? 0 : now - p.queue.peek().queuedAt;
            p.nextTimer = NEVER;
            p.job = run == null ? null : run.job;
            p.share = run == null || !hasGroups ? null : run.share;
            if (p.share != null) wake(p.share);
            if (run == null) seen.idleProcessors++;
            else observe(p, run);
        }
    }

    private static void observe(P p, Run run) {
        p.cpuOfRun = run.used;
        p.jobProgress = run.used - run.usedAtPass;
        p.jobAllocation = run.job == null ? 0 : run.bytes - run.job.allocated;
        run.usedAtPass = run.used;
    }

    private void resumeJobsOnIdlePs() {
        for (P p : ps) {
            if (p.current == null && policy.nextWithThread() instanceof RunJob job) resumeOnItsThread(p, job);
        }
    }

    private void resumeOnItsThread(P p, RunJob job) {
        policy.resume(job);
        p.mustServeJob = false;
        dispatch(p, job.run);
    }

    private void deferQueued() {
        while (inLocalQueues > 0) {
            for (P p : ps) {
                if (p.queue.isEmpty()) continue;
                inLocalQueues--;
                defer(p.queue.poll());
            }
        }
        while (!global.isEmpty()) defer(global.poll());
    }

    private void act(P p) {
        p.mustTakeShare |= p.takesGlobalShare;
        p.mustServeJob |= p.servesJob;
        p.admitsAny = false;
        if (p.helps instanceof P needy) {
            p.needy = needy;
            p.needed = p.helpCount;
        }
        Run run = p.current;
        if (p.action == Action.ENROL) {
            run.job = new RunJob(run);
            policy.enrol(run.job, Math.max(run.used, Math.min(p.heldFor, SLICE)), run.bytes, now);
        } else if (p.action != Action.NONE) {
            policy.preempt(run.job, now);
            preempted.add(run);
            p.current = null;
            p.hasMachine = false;
            if (p.action == Action.PREEMPT_FOR_QUEUES) return;
            if (policy.next() instanceof RunJob job && job.hasThread()) resumeOnItsThread(p, job);
            else p.mustServeJob = true;
        }
    }
}
