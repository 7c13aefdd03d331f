package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.OsThread;
import dev.gosched.internal.sched.HogQueue.Hog;
import dev.gosched.internal.sched.HogQueue.Turn;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sysmon's pass over the Ps: takes them from Ms that are blocked and from goroutines that have run for too long. It works
 * by observation alone, comparing each P with what it saw the time before.
 */
final class Retaker {
    // A hog that lent its P to woken goroutines usually has it back by then, and never needed freezing.
    private static final long LOAN_NANOS = 500_000;

    // A collection or a busy machine stretches a G's time on a P. It is a hog only if it ran for this part of a slice.
    private static final int LEAST_CPU_PART = 4;

    // Looking at every M may take at most this part of sysmon's time.
    private static final int STRAY_SEARCH_PART = 50;

    /** What sysmon last saw of a P. */
    static final class Sample {
        @Nullable
        Machine machine;

        long slices;
        long sliceStart;
        long dispatches;
        long runStart;
        long cpuAtRunStart;
        long lastHogTurn;
    }

    private final Scheduler scheduler;
    private final HogQueue hogs;
    private final long slice;
    private final ArrayDeque<Hog> unfrozen = new ArrayDeque<>();
    private long nextStraySearch;

    // Of the pass in progress.
    private long now;
    private long nextDeadline;
    private boolean hasCutShort;

    Retaker(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.hogs = scheduler.hogs;
        this.slice = scheduler.settings.slice();
    }

    /** True if a blocked M lost its P, so that more may follow. */
    boolean inspect(long now) {
        this.now = now;
        nextDeadline = NEVER;
        hasCutShort = false;
        boolean handedOff = false;
        for (Processor p : scheduler.processors.active().array()) handedOff |= inspect(p);
        if (now >= nextStraySearch) catchStrays();
        if (!hogs.isEmpty() && !canGetAnM()) resumeHogOnIdleP();
        freezeHogs();
        return handedOff;
    }

    /** When the next pass is needed, as far as the last one could tell. */
    long nextDeadline() {
        return nextDeadline;
    }

    private boolean inspect(Processor p) {
        Machine m = p.owner();
        Sample seen = p.sample;
        long dispatches = p.dispatches();
        boolean sameG = m == seen.machine && dispatches == seen.dispatches;
        seen.machine = m;
        seen.dispatches = dispatches;
        if (!sameG) {
            seen.runStart = now;
            seen.cpuAtRunStart = 0;
        }
        Turn turn = p.turn;
        if (turn != null && turn.dispatch() != dispatches) turn = null;
        if (m == null || turn != null || hogs.isEmpty()) seen.lastHogTurn = now;
        if (m == null) return false;

        p.recentTime = now;
        limitChain(p, seen);
        if (now - seen.lastHogTurn >= slice) p.request(Processor.HOG_TURN);
        OsThread os = m.os;
        if (os == null || (!sameG && turn == null)) return false;

        boolean contended = scheduler.idle.idleProcessors() == 0 || p.isRequested(Processor.RETIRE);
        boolean wokenWait = contended && wokenGoroutinesWaitFor(p);
        boolean anyWait = wokenWait || (contended && !hogs.isEmpty());
        if (sameG && (anyWait || now - seen.runStart >= slice) && isBlocked(m, os)) return handOff(m, p);

        if (turn != null) limitHog(m, p, turn, wokenWait, anyWait);
        else if (contended) limitRun(m, p, os, anyWait);
        return false;
    }

    /** Gs that hand the P to one another through {@code runnext} share one slice. */
    private void limitChain(Processor p, Sample seen) {
        long slices = p.slices();
        boolean over = now - seen.sliceStart >= slice;
        if (slices == seen.slices && over && seen.runStart > seen.sliceStart) p.request(Processor.END_SLICE);
        if (slices != seen.slices || over) seen.sliceStart = now;
        seen.slices = slices;
    }

    private boolean wokenGoroutinesWaitFor(Processor p) {
        return p.isRequested(Processor.RETIRE)
                || !p.runQueue.isEmpty()
                || !scheduler.global.isEmpty()
                || scheduler.processors.nextTimer() <= now
                || scheduler.processors.anyHasSurplus();
    }

    private boolean isBlocked(Machine m, OsThread os) {
        return !hogs.freezer.isBusy() && !m.gate.isClaimed() && os.isBlocked();
    }

    private boolean handOff(Machine m, Processor p) {
        if (!claim(m, p)) return false;
        try {
            m.detach();
            scheduler.handOffBlocked(m, p);
        } finally {
            m.gate.endClaim();
        }
        // A direct mount does not fence, so in rare cases an interrupt has missed the M that now waits for it.
        Fiber fiber = m.mounted();
        if (fiber != null && fiber.thread().isInterrupted() && !m.isInterrupted()) fiber.copyInterruptStatusTo(m);
        return true;
    }

    /** A G that is not known to be a hog has a whole slice. */
    private void limitRun(Machine m, Processor p, OsThread os, boolean othersWait) {
        Sample seen = p.sample;
        long cpu = os.cpuTime();
        if (seen.cpuAtRunStart == 0) seen.cpuAtRunStart = cpu;
        boolean hasRun = cpu < 0 || cpu - seen.cpuAtRunStart >= slice / LEAST_CPU_PART; // negative if not measured
        if (now - seen.runStart < slice) wakeAt(seen.runStart + slice);
        else if (othersWait && hasRun) preempt(m, p, 0);
    }

    /** A known hog runs to the end of its turn, or until a woken goroutine needs the P. */
    private void limitHog(Machine m, Processor p, Turn turn, boolean wokenWait, boolean anyWait) {
        if (now >= turn.end() && anyWait) {
            preempt(m, p, 0);
        } else if (now >= turn.protectedUntil() && wokenWait && !hasCutShort && canGetAnM()) {
            hasCutShort = preempt(m, p, turn.end() - now);
        } else {
            wakeAt(turn.end());
            wakeAt(Math.max(turn.protectedUntil(), scheduler.processors.nextTimer()));
        }
    }

    private boolean preempt(Machine m, Processor p, long sliceLeft) {
        if (!claim(m, p)) {
            // It is in scheduler code, so it will come that way again.
            boolean stillRunning = p.owner() == m && p.dispatches() == p.sample.dispatches;
            if (stillRunning && !m.gate.isClaimed() && !m.gate.has(Gate.YIELD)) askToYield(m, now - p.sample.runStart);
            return false;
        }
        try {
            m.detach();
            markAsHog(m, sliceLeft, now - p.sample.runStart);
        } finally {
            m.gate.endClaim();
            freezeHogs(); // before the next hog is thawed, so that the two do not compete for a core
            if (wokenGoroutinesWaitFor(p) || !hogs.resumeMounted(p, false)) scheduler.idle.release(p);
        }
        return true;
    }

    /** Claims the M's gate, provided that it is still running the G that this pass saw. */
    private boolean claim(Machine m, Processor p) {
        if (!m.gate.tryClaim()) return false;
        if (m.processor() == p && p.dispatches() == p.sample.dispatches) return true;
        m.gate.endClaim();
        return false;
    }

    /** The M has no P and its gate is claimed. Where it cannot be frozen, its G runs on until it gives way. */
    private void markAsHog(Machine m, long sliceLeft, long ranFor) {
        Goroutine g = askToYield(m, ranFor);
        if (g == null || !hogs.freezer.isAvailable()) return;
        Hog hog = hogs.addMounted(m, g, sliceLeft);
        // JVMTI is not acquired for a hog that gives way by itself.
        hog.freezeAt = sliceLeft > 0 || !hogs.freezer.isStarted() ? now + LOAN_NANOS : now;
        unfrozen.add(hog);
    }

    private @Nullable Goroutine askToYield(Machine m, long ranFor) {
        Fiber fiber = m.mounted();
        if (fiber == null) return null;
        m.gate.raise(Gate.YIELD);
        scheduler.sysmon.preemptions.increment();
        SchedulerListener listener = scheduler.listener;
        if (listener != null) listener.preempted(m, fiber.goroutine(), ranFor);
        SchedulerListener stalls = scheduler.stallListener;
        if (stalls != null) stalls.preempted(m, fiber.goroutine(), ranFor);
        return fiber.goroutine();
    }

    /** Asks again after each slice, since a freeze fails when it meets the G in scheduler code. */
    private void freezeHogs() {
        for (int count = unfrozen.size(); count > 0; count--) {
            Hog hog = unfrozen.remove();
            if (!hog.isWaiting() || hog.frozen) continue;
            unfrozen.add(hog);
            if (now < hog.freezeAt) continue;
            hog.freezeAt = now + slice;
            hogs.freezer.freeze(hog);
        }
    }

    /** Finds goroutines that came back from blocking and compute on with no P. */
    private void catchStrays() {
        for (Machine m : scheduler.machines.all()) {
            OsThread os = m.os;
            boolean stray = os != null && m.processor() == null && m.hog == null && m.mounted() != null;
            long cpu = os != null && stray && hogs.freezer.isAvailable() ? os.cpuTime() : 0;
            if (cpu <= 0 || m.strayingSince == 0) {
                m.strayingSince = Math.max(cpu, 0);
            } else if (cpu - m.strayingSince >= slice && m.gate.tryClaim()) {
                try {
                    if (m.hog == null && m.processor() == null) markAsHog(m, 0, cpu - m.strayingSince);
                } finally {
                    m.gate.endClaim();
                }
                m.strayingSince = 0;
            }
        }
        nextStraySearch = now + Math.max(slice, STRAY_SEARCH_PART * (scheduler.clock.now() - now));
    }

    private boolean canGetAnM() {
        return scheduler.idle.hasIdleWorker() || scheduler.machines.canStart();
    }

    private void resumeHogOnIdleP() {
        Processor p = scheduler.idle.tryAcquire(null);
        if (p != null && !hogs.resumeMounted(p, true)) scheduler.idle.release(p);
    }

    private void wakeAt(long deadline) {
        if (deadline > now) nextDeadline = Math.min(nextDeadline, deadline);
    }
}
