package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** An M's search for the next goroutine. It runs inside the M's gate, and may end with the P given away or lost. */
final class WorkFinder {
    private static final int STEAL_ROUNDS = 4;
    private static final int PAUSES_BETWEEN_LOOKS = 32;

    private static final long MIN_LOOKOUT_NANOS = 50_000;
    private static final long MAX_LOOKOUT_NANOS = 1_000_000;

    // Few enough that the woken Gs are still in the cache when they run.
    private static final int TIMER_BATCH = 64;

    private final Machine m;
    private final Scheduler scheduler;
    private long lookoutInterval = MIN_LOOKOUT_NANOS;

    private boolean inBatch;
    private boolean batchHasBegun;

    WorkFinder(Machine m) {
        this.m = m;
        this.scheduler = m.scheduler;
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
        if (g == null && holds(p)) g = scheduler.hogs.resumeNext(m, p, false);
        return g;
    }

    private boolean holds(Processor p) {
        return m.processor() == p;
    }

    private @Nullable Goroutine serveRequests(Processor p) {
        if (p.isRequested(Processor.RETIRE)) {
            m.detach();
            scheduler.processors.retire(p);
            return null;
        }
        Goroutine chained = p.take(Processor.END_SLICE) ? p.runQueue.pollNext() : null;
        if (chained != null) scheduler.moveToGlobal(p, chained, Cause.SLICE_ENDED);
        return scheduler.hogs.resumeIfRequested(m, p);
    }

    // The global queue

    private @Nullable Goroutine pollGlobal(Processor p) {
        p.passGlobalQueuesTurn();
        if (scheduler.global.isEmpty()) return null;
        // A G that has not started needs room in the ring, in case there is no memory for its thread.
        return p.inNewSlice(scheduler.global.poll(/* strandedOnly= */ !p.runQueue.tryMakeRoom()));
    }

    private @Nullable Goroutine takeGlobalShare(Processor p) {
        return scheduler.moveGlobalShareTo(p) ? p.pollLocal() : null;
    }

    // Timers

    private @Nullable Goroutine runDueTimers(Processor p, Processor owner) {
        while (owner.timers.earliest() != NEVER && owner.timers.earliest() <= p.readClock()) {
            runTimers(p, owner, p.recentTime);
            if (!holds(p)) return null;
            Goroutine g = p.pollLocal();
            if (g != null) return g;
        }
        return null;
    }

    /** Runs some of a P's due timers: at least one, so that a full queue starves none. */
    private void runTimers(Processor p, Processor owner, long now) {
        beginBatch();
        try {
            Timeout timer;
            int budget = Math.max(1, TIMER_BATCH - p.runQueue.size());
            while (budget-- > 0 && holds(p) && (timer = owner.timers.pollDue(now)) != null) {
                m.gate.exit(); // the JDK's timer tasks take monitors
                timer.fireSurely(now);
                m.enterGate();
            }
        } finally {
            endBatch();
        }
    }

    // Sockets

    private @Nullable Goroutine pollSockets(Processor p) {
        if (!scheduler.netpoller.poll(m.pollingTurn)) return null;
        deliverSocketEvents();
        return p.pollLocal();
    }

    void deliverSocketEvents() {
        beginBatch();
        try {
            scheduler.netpoller.deliver(m.pollingTurn);
        } finally {
            endBatch();
        }
    }

    // Batches

    /** Gs made ready from here on keep their order, and other Ms are woken once for them all. */
    private void beginBatch() {
        inBatch = true;
    }

    /** Says whether a G that is being made ready should go to the ring's tail, as a later one of a batch. */
    boolean continuesBatch() {
        boolean later = batchHasBegun;
        batchHasBegun = inBatch;
        return later;
    }

    private void endBatch() {
        inBatch = false;
        batchHasBegun = false;
        Processor p = m.processor();
        if (p == null || p.runQueue.size() == 0) return;
        VarHandle.fullFence();
        scheduler.idle.wake();
    }

    // Stealing

    private @Nullable Goroutine steal(Processor p) {
        Processors.Active all = scheduler.processors.active();
        int procs = all.array().length;
        if (procs == 1 || !scheduler.idle.startSpinning(m.worker, procs)) return null;
        for (int round = 1; round <= STEAL_ROUNDS; round++) {
            int random = m.random(Integer.MAX_VALUE);
            for (int step = 0; step < procs; step++) {
                Processor victim = all.array()[all.order().visit(random, step)];
                Goroutine g = victim == p ? null : stealFrom(victim, p, round);
                if (g != null && !victim.pace.isBrisk()) lookoutInterval = MIN_LOOKOUT_NANOS;
                if (g != null || !holds(p)) return g;
            }
            for (int i = 0; i < PAUSES_BETWEEN_LOOKS && scheduler.global.isEmpty(); i++) Thread.onSpinWait();
            Goroutine g = takeGlobalShare(p);
            if (g != null) return g;
        }
        return null;
    }

    private @Nullable Goroutine stealFrom(Processor victim, Processor p, int round) {
        Goroutine g = takeFrom(victim, p, round);
        if (g == null) return round == STEAL_ROUNDS ? runDueTimers(p, victim) : null;
        p.steals++;
        SchedulerListener listener = scheduler.listener;
        if (listener != null) {
            listener.stole(p, victim);
            p.runQueue.forEachNewest(p.runQueue.size(), stolen -> listener.queued(stolen, p, false, Cause.STOLEN));
            listener.queued(g, p, true, Cause.STOLEN);
        }
        return p.inNewSlice(g);
    }

    /** Takes from the victim's ring, and in the last round from its {@code runnext}, unless it is better left alone. */
    private @Nullable Goroutine takeFrom(Processor victim, Processor p, int round) {
        boolean offers = victim.runQueue.size() > 0 || (round == STEAL_ROUNDS && victim.runQueue.hasNext());
        if (victim.pace.isBrisk() ? round == 1 : offers) victim.pace.observe();
        if (victim.pace.isKeepingUp())
            return victim.pace.isOverdue() ? p.runQueue.stealHalfFrom(victim.runQueue) : null;
        if (!offers) return null;
        Goroutine g = p.runQueue.stealHalfFrom(victim.runQueue);
        return g == null && round == STEAL_ROUNDS ? victim.runQueue.pollNext() : g;
    }

    /** When to look at the brisk Ps again, or NEVER if there is none. */
    long nextLookout() {
        if (!scheduler.processors.anyIsBrisk()) {
            lookoutInterval = MIN_LOOKOUT_NANOS;
            return NEVER;
        }
        long interval = lookoutInterval;
        lookoutInterval = Math.min(2 * interval, MAX_LOOKOUT_NANOS);
        return scheduler.clock.after(interval);
    }
}
