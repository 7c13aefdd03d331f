package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.Bitmap.NONE;
import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.group.Group;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import org.jspecify.annotations.Nullable;

/** An M's search for the next goroutine. It runs inside the M's gate, and may end with the P given away or lost. */
final class WorkFinder {
    // The bounds of an M's spinning time. The longest is about what it costs to sleep and be woken.
    private static final long MIN_SPIN_NANOS = 4_000;
    private static final long MAX_SPIN_NANOS = 100_000;
    // The limit when no other P is busy with work to steal. Work then comes from threads that may need this core.
    private static final long MAX_ALL_IDLE_SPIN_NANOS = 10_000;
    // How long a thief waits for a verdict on a P's work (see Grain) before it steals regardless.
    private static final long MAX_GRAIN_WAIT_NANOS = 10_000;
    // A G that has woken another often parks soon, and the other is then best run where it is. A thief waits this long
    // for that.
    private static final long GRACE_NANOS = 600;
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int PAUSES_BETWEEN_LOOKS = 4;
    // A P waits for a goroutine that naps only if the nap is at most this part of the run before it.
    private static final int NAP_PART = 4;
    // Judging a P's work writes to lines that other thieves use, so a round judges only a few of the Ps that have
    // nothing queued.
    private static final int EMPTY_PS_JUDGED = 4;
    // The bounds of the interval at which the watcher checks Ps whose work is fine.
    private static final long MIN_CHECK_NANOS = 50_000;
    private static final long MAX_CHECK_NANOS = 1_000_000;
    // Few enough that the woken Gs are still in the cache when they run.
    private static final int TIMER_BATCH = 64;

    private final Machine.Entry inside;
    private final Machine m;
    private final IdleProtocol.Worker<Processor> worker;
    private final Scheduler scheduler;
    private final IdleProtocol<Processor> idle;
    private final RunQueues queues;
    private final Processors processors;
    private final Preemptor preemptor;
    private final Restraint restraint = new Restraint();

    private long checkInterval = MIN_CHECK_NANOS;
    private long spinNanos = MIN_SPIN_NANOS;
    private long gaveUpAt;
    private boolean mayGetWork;
    private boolean awaitsGrain;
    private int emptyPsSeen;

    WorkFinder(Machine.Entry inside, IdleProtocol.Worker<Processor> worker) {
        this.inside = inside;
        this.m = inside.machine();
        this.worker = worker;
        this.scheduler = m.scheduler();
        this.idle = scheduler.idle();
        this.queues = scheduler.queues();
        this.processors = scheduler.processorSet();
        this.preemptor = scheduler.preemptor();
    }

    /** Returns the next G to run, or null if there is none or the M no longer has a P. */
    @Nullable
    Goroutine findRunnable() {
        Processor p = m.processor();
        if (p == null) return null;
        Goroutine g = p.hasRequests() ? serveRequests(p) : null;
        if (g == null && holds(p) && p.hasDueTimers()) runTimers(p, p, p.recentTime);
        if (g != null || !holds(p)) return g;
        if (p.isGlobalQueuesTurn()) g = pollGlobal(p);
        if (g == null) g = p.pollLocal();
        return g != null ? g : findElsewhere(p);
    }

    private @Nullable Goroutine findElsewhere(Processor p) {
        Goroutine g = takeGlobalShare(p);
        if (g == null) g = runDueTimers(p, p);
        if (g == null && holds(p)) g = pollSockets(p);
        if (g == null && holds(p)) g = steal(p);
        if (g == null && holds(p)) g = awaitSleeper(p);
        if (g == null && holds(p)) g = pollPreemptor(p);
        return g;
    }

    private boolean holds(Processor p) {
        return m.processor() == p;
    }

    private @Nullable Goroutine serveRequests(Processor p) {
        if (p.isRequested(Processor.RETIRE)) {
            processors.retire(inside.giveUpProcessor());
            return null;
        }
        Goroutine chained = p.take(Processor.END_SLICE) ? p.runQueue.pollNext() : null;
        if (chained != null) queues.addGlobally(chained, Cause.SLICE_ENDED);
        if (p.take(Processor.TAKE_GLOBAL_SHARE)) queues.moveGlobalShareTo(p, processors.count());
        Processor toHelp = p.take(Processor.HELP) ? p.toHelp : null;
        if (toHelp != null) {
            queues.takeOver(p, toHelp, p.helpCount);
            runTimers(p, toHelp, p.readClock());
        }
        return holds(p) && p.take(Processor.SERVE_PREEMPTED) ? pollPreemptor(p) : null;
    }

    // The global queue and sockets

    private @Nullable Goroutine pollGlobal(Processor p) {
        p.passGlobalQueuesTurn();
        return p.inNewSlice(queues.reportTaken(p, queues.pollGlobal(p)));
    }

    private @Nullable Goroutine pollPreemptor(Processor p) {
        return p.inNewSlice(queues.reportTaken(p, preemptor.next(inside)));
    }

    private @Nullable Goroutine takeGlobalShare(Processor p) {
        return queues.moveGlobalShareTo(p, processors.count()) ? p.pollLocal() : null;
    }

    private @Nullable Goroutine pollSockets(Processor p) {
        return m.polling.poll() ? p.pollLocal() : null;
    }

    // Timers

    private @Nullable Goroutine runDueTimers(Processor p, Processor owner) {
        while (owner.nextTimer() != NEVER && owner.nextTimer() <= p.readClock()) {
            runTimers(p, owner, p.recentTime);
            if (!holds(p)) return null;
            Goroutine g = p.pollLocal();
            if (g != null) return g;
        }
        return null;
    }

    /**
     * Waits for a timer that is about to fall due, in preference to running a group that is further ahead than the last one here. Otherwise a
     * group that takes short naps would lose the P at each one, and get no more than half of it whatever its weight.
     */
    private @Nullable Goroutine awaitSleeper(Processor p) {
        Group group = m.meter.group();
        if (!preemptor.hasOnlyWorkAheadOf(group)) return null;
        long now = scheduler.now();
        long due = p.nextTimer();
        if (due - now > Math.min(MAX_SPIN_NANOS, (now - m.runningSince()) / NAP_PART)) return null;
        spinUntil(due);
        group.addNapTime(Math.max(due - now, 0));
        return runDueTimers(p, p);
    }

    /** Runs a batch of the owner's due timers. It runs at least one, so that a long run queue cannot starve them. */
    private void runTimers(Processor p, Processor owner, long now) {
        TimerHeap.Entry timer;
        int budget = Math.max(1, TIMER_BATCH - p.queued());
        while (budget-- > 0 && holds(p) && (timer = owner.timers.pollDue(now)) != null) inside.fire(timer, now);
    }

    // Stealing

    /** Visits the other busy Ps, from a random one on, until it finds a G or {@code spinNanos}, at most, have passed. */
    private @Nullable Goroutine steal(Processor p) {
        Processor[] all = processors.active().array();
        int procs = all.length;
        if (procs == 1 || !idle.startSpinning(worker, procs)) return null;
        long start = spinUntil(restraint.nextTheft(scheduler.now()));
        for (long now = start; ; now = scheduler.now()) {
            mayGetWork = false;
            awaitsGrain = false;
            emptyPsSeen = 0;
            int first = m.random(procs);
            boolean mayWaitForGrain = now - start < MAX_GRAIN_WAIT_NANOS;
            Goroutine g = stealAmong(all, first, procs, p, now, mayWaitForGrain);
            if (g == null) g = stealAmong(all, 0, first, p, now, mayWaitForGrain);
            if (g == null) g = takeGlobalShare(p);
            if (g == null && now - start > MAX_ALL_IDLE_SPIN_NANOS) g = pollSockets(p);
            if (g != null) return g;
            long patience = preemptor.hasWork()
                    ? 0
                    : procs > CORES
                            ? MIN_SPIN_NANOS
                            : mayGetWork ? spinNanos : Math.min(spinNanos, MAX_ALL_IDLE_SPIN_NANOS);
            if ((now - start >= patience && !awaitsGrain) || p.hasRequests() || p.nextTimer() <= now) {
                gaveUpAt = now;
                return runAnyDueTimers(all, p);
            }
            // Reading a P's fields slows its M, which would spoil the verdict that we wait for.
            if (awaitsGrain) spinUntil(now + Grain.SHORTEST_LOOK_NANOS);
            else for (int i = 0; i < PAUSES_BETWEEN_LOOKS; i++) Thread.onSpinWait();
        }
    }

    /** Returns the time. */
    private long spinUntil(long end) {
        long now;
        while ((now = scheduler.now()) < end) Thread.onSpinWait();
        return now;
    }

    /**
     * Doubles the spinning time if the M was woken soon after it gave up, and halves it otherwise. A wake-up for
     * sockets halves it too, since spinning would take CPU time from the processes at their other ends.
     */
    void woke(boolean forSockets) {
        boolean tooSoon =
                !forSockets && scheduler.now() - gaveUpAt < 2 * MAX_SPIN_NANOS && checkInterval == MIN_CHECK_NANOS;
        spinNanos = Math.clamp(tooSoon ? 2 * spinNanos : spinNanos / 2, MIN_SPIN_NANOS, MAX_SPIN_NANOS);
    }

    private @Nullable Goroutine runAnyDueTimers(Processor[] all, Processor p) {
        for (int id = -1; (id = processors.timed.next(id + 1, all.length)) != NONE; ) {
            Goroutine g = runDueTimers(p, all[id]);
            if (g != null || !holds(p)) return g;
            all[id].timers.unlistIfEmpty();
        }
        return null;
    }

    /** Tries the busy Ps whose numbers are in a range. */
    private @Nullable Goroutine stealAmong(
            Processor[] all, int from, int end, Processor p, long now, boolean mayWaitForGrain) {
        for (int id = processors.busy.next(from, end); id != NONE; id = processors.busy.next(id + 1, end)) {
            Goroutine g = all[id] == p ? null : stealFrom(all[id], p, now, mayWaitForGrain);
            if (g != null) return g;
        }
        return null;
    }

    private @Nullable Goroutine stealFrom(Processor victim, Processor p, long now, boolean mayWaitForGrain) {
        Goroutine g = takeFrom(victim, p, now, mayWaitForGrain);
        if (g == null) return null;
        if (!victim.grain.isFine()) checkInterval = MIN_CHECK_NANOS;
        p.steals++;
        restraint.stole(scheduler.now());
        queues.reportSteal(p, victim, g);
        return p.inNewSlice(g);
    }

    /** Takes half of the victim's ring, or else its {@code runnext}, unless its goroutines are better left together. */
    private @Nullable Goroutine takeFrom(Processor victim, Processor p, long now, boolean mayWaitForGrain) {
        if (victim.waiting() == 0 && emptyPsSeen++ >= EMPTY_PS_JUDGED) return null;
        Machine owner = victim.owner();
        Grain grain = victim.grain;
        if (owner != null) {
            if (grain.isDueALook(now))
                grain.look(now, owner, owner.gateEntries(), victim.dispatches(), victim.runnextPushes);
            if (mayWaitForGrain && !grain.isKnown(now)) {
                awaitsGrain |= victim.waiting() > 0 || !preemptor.hasWork();
                return null;
            }
            if (grain.staysTogether()) return grain.isOverdue(now) ? p.runQueue.stealHalfFrom(victim.runQueue) : null;
            mayGetWork = true;
        }
        Goroutine g = p.runQueue.stealHalfFrom(victim.runQueue);
        if (g != null || !victim.runQueue.hasNext()) return g;
        long dispatches = victim.dispatches();
        if (owner != null) spinUntil(now + GRACE_NANOS);
        return victim.dispatches() == dispatches ? victim.runQueue.pollNext() : null;
    }

    /** When the watcher should next check the Ps whose work is fine, or NEVER if there are none. */
    long nextCheck() {
        if (!processors.anyIsFine()) {
            checkInterval = MIN_CHECK_NANOS;
            return NEVER;
        }
        restraint.sawFineWork();
        long interval = checkInterval;
        checkInterval = Math.min(2 * interval, MAX_CHECK_NANOS);
        return scheduler.after(interval);
    }
}
