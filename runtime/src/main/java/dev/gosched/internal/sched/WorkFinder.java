package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import org.jspecify.annotations.Nullable;

/** An M's search for the next goroutine. It runs inside the M's gate, and may end with the P given away or lost. */
final class WorkFinder {
    private static final int STEAL_ROUNDS = 4;
    private static final int PAUSES_BETWEEN_LOOKS = 32;
    private static final long MIN_LOOKOUT_NANOS = 50_000;
    private static final long MAX_LOOKOUT_NANOS = 1_000_000;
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
    private long lookoutInterval = MIN_LOOKOUT_NANOS;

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

    /** Null if there is nothing to run, or the M no longer has a P. */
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
        if (g == null && holds(p)) g = p.inNewSlice(preemptor.next(inside));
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
        Processor needy = p.take(Processor.HELP) ? p.needy : null;
        if (needy != null) {
            queues.takeOver(p, needy, p.helpCount);
            runTimers(p, needy, p.readClock());
        }
        return holds(p) && p.take(Processor.SERVE_PREEMPTED) ? p.inNewSlice(preemptor.next(inside)) : null;
    }

    // The global queue and sockets

    private @Nullable Goroutine pollGlobal(Processor p) {
        p.passGlobalQueuesTurn();
        return p.inNewSlice(queues.pollGlobal());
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

    /** Runs some of a P's due timers: at least one, so that a full queue starves none. */
    private void runTimers(Processor p, Processor owner, long now) {
        TimerHeap.Entry timer;
        int budget = Math.max(1, TIMER_BATCH - p.queued());
        while (budget-- > 0 && holds(p) && (timer = owner.timers.pollDue(now)) != null) inside.fire(timer, now);
    }

    // Stealing

    private @Nullable Goroutine steal(Processor p) {
        Processors.Active all = processors.active();
        int procs = all.array().length;
        if (procs == 1 || !idle.startSpinning(worker, procs)) return null;
        for (int round = 1; round <= STEAL_ROUNDS; round++) {
            int random = m.random(Integer.MAX_VALUE);
            for (int step = 0; step < procs; step++) {
                Processor victim = all.array()[all.order().visit(random, step)];
                Goroutine g = victim == p ? null : stealFrom(victim, p, round);
                if (g != null && !victim.pace.isBrisk()) lookoutInterval = MIN_LOOKOUT_NANOS;
                if (g != null || !holds(p)) return g;
            }
            for (int i = 0; i < PAUSES_BETWEEN_LOOKS && queues.globalSize() == 0; i++) Thread.onSpinWait();
            Goroutine g = takeGlobalShare(p);
            if (g != null) return g;
        }
        return null;
    }

    private @Nullable Goroutine stealFrom(Processor victim, Processor p, int round) {
        Goroutine g = takeFrom(victim, p, round);
        if (g == null) return round == STEAL_ROUNDS ? runDueTimers(p, victim) : null;
        p.steals++;
        queues.reportSteal(p, victim, g);
        return p.inNewSlice(g);
    }

    /** Takes from the victim's ring, and in the last round from its {@code runnext}, unless it is better left alone. */
    private @Nullable Goroutine takeFrom(Processor victim, Processor p, int round) {
        boolean offers = victim.queued() > 0 || (round == STEAL_ROUNDS && victim.runQueue.hasNext());
        if (victim.owner() != null && (victim.pace.isBrisk() ? round == 1 : offers)) victim.pace.observe();
        if (victim.pace.isKeepingUp())
            return victim.pace.isOverdue() ? p.runQueue.stealHalfFrom(victim.runQueue) : null;
        if (!offers) return null;
        Goroutine g = p.runQueue.stealHalfFrom(victim.runQueue);
        return g == null && round == STEAL_ROUNDS ? victim.runQueue.pollNext() : g;
    }

    /** When to look at the brisk Ps again, or NEVER if there is none. */
    long nextLookout() {
        if (!processors.anyIsBrisk()) {
            lookoutInterval = MIN_LOOKOUT_NANOS;
            return NEVER;
        }
        long interval = lookoutInterval;
        lookoutInterval = Math.min(2 * interval, MAX_LOOKOUT_NANOS);
        return scheduler.after(interval);
    }
}
