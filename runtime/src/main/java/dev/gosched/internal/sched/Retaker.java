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

    // A blocked M loses its P after this long even if nothing waits, so that sysmon can sleep.
    private static final long MAX_BLOCKED_NANOS = 10_000_000;

    // A collection or a busy machine stretches a G's time on a P. It is a hog only if it ran for this part of a slice.
    private static final int LEAST_CPU_PART = 4;

    // Looking at every M may take at most this part of sysmon's time.
    private static final int STRAY_SEARCH_PART = 50;
    private static final long MAX_STRAY_SEARCH_PERIOD = 500_000_000;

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

        /** Its dispatches when it was lent. Published by the request. */
        long lentAt;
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
    private long nextTimer;
    private boolean ringsHoldWork;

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
        nextTimer = scheduler.processors.nextTimer();
        ringsHoldWork = scheduler.processors.anyHasSurplus();
        boolean handedOff = false;
        for (Processor p : scheduler.processors.active().array()) handedOff |= inspect(p);
        if (now >= nextStraySearch) catchStrays();
        if (!hogs.isEmpty() && !canGetAnM()) resumeHogsOnIdlePs();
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
        if (turn != null && turn.dispatch != dispatches) turn = null;
        if (m == null || (turn != null && turn.ofHog) || hogs.isEmpty()) seen.lastHogTurn = now;
        if (m == null) return false;

        p.recentTime = now;
        limitChain(p, seen);
        if (now - seen.lastHogTurn >= slice) p.request(Processor.HOG_TURN);
        OsThread os = m.os;
        if (os == null || (!sameG && turn == null)) return false;

        boolean contended = scheduler.idle.idleProcessors() == 0 || !canGetAnM() || p.isRequested(Processor.RETIRE);
        boolean wokenWait = contended && wokenGoroutinesWaitFor(p);
        boolean anyWait = wokenWait || (contended && !hogs.isEmpty());
        // A hog in mid-turn loses its P to woken goroutines whatever it is doing, so there is no need to ask the OS.
        boolean inTurn = turn != null && turn.ofHog && now < turn.end;
        if (sameG && !inTurn && (anyWait || now - seen.runStart >= MAX_BLOCKED_NANOS) && isBlocked(m, os))
            return handOff(m, p);

        if (turn != null) limitTurn(m, p, turn, wokenWait, anyWait);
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
                || nextTimer <= now
                || ringsHoldWork;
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

    /** A G that is not known to be a hog has a whole slice, though beside hogs it may have to lend its P. */
    private void limitRun(Machine m, Processor p, OsThread os, boolean othersWait) {
        Sample seen = p.sample;
        long cpu = os.cpuTime();
        if (seen.cpuAtRunStart == 0) seen.cpuAtRunStart = cpu;
        long sliceLeft = seen.runStart + slice - now;
        if (sliceLeft <= 0) {
            // The processor time is negative if it is not measured.
            if (othersWait && (cpu < 0 || cpu - seen.cpuAtRunStart >= leastCpuOfHog())) preempt(m, p, null);
        } else if (mustLend(p)) {
            lend(m, p, new Turn(sliceLeft, sliceLeft, false));
        } else {
            wakeAt(seen.runStart + slice);
        }
    }

    /**
     * Hogs that are not frozen yet compete with the freezer for cores. While it is behind, as it is when it starts, new ones
     * are let in more slowly, or it would fall ever further behind.
     */
    private long leastCpuOfHog() {
        return Math.max(slice / LEAST_CPU_PART, slice * (unfrozen.size() / scheduler.procs()));
    }

    /** A G that has a turn runs to the end of it, or until a woken goroutine needs the P. */
    private void limitTurn(Machine m, Processor p, Turn turn, boolean wokenWait, boolean anyWait) {
        if (now >= turn.end) {
            if (anyWait) preempt(m, p, null);
        } else if (now < turn.protectedUntil && wokenWait && mustLend(p)) {
            lend(m, p, turn.restFrom(now));
        } else if (now >= turn.protectedUntil && wokenWait && !hasCutShort && canGetAnM()) {
            hasCutShort = preempt(m, p, turn.restFrom(now));
        } else {
            wakeAt(turn.end);
            wakeAt(turn.protectedUntil);
            wakeAt(nextTimer);
        }
    }

    /** Keeps timers punctual while a queue of new hogs is found out, at a slice each. */
    private boolean mustLend(Processor p) {
        return p.timers.earliest() <= now
                && !hogs.isEmpty()
                && hogs.freezer.isStarted()
                && !p.isRequested(Processor.LENT)
                && canGetAnM();
    }

    private void lend(Machine m, Processor p, Turn rest) {
        p.sample.lentAt = p.sample.dispatches;
        p.request(Processor.LENT);
        if (!preempt(m, p, rest)) p.take(Processor.LENT);
    }

    /** @param rest what the G has left of its turn, if anything */
    private boolean preempt(Machine m, Processor p, @Nullable Turn rest) {
        long ranFor = now - p.sample.runStart;

        if (!claim(m, p)) {
            // It is in scheduler code, so it will come that way again.
            boolean stillRunning = p.owner() == m && p.dispatches() == p.sample.dispatches;
            boolean isHog = rest == null || rest.ofHog;
            if (isHog && stillRunning && !m.gate.isClaimed() && !m.gate.has(Gate.YIELD)) askToYield(m, rest, ranFor);
            return false;
        }
        m.detach();
        try {
            enqueueAndEndClaim(m, rest, ranFor);
            freezeHogs(); // before the next hog is thawed, so that the two do not compete for a core
        } finally {
            if (wokenGoroutinesWaitFor(p) || hogs.resumeMounted(p, false) == null) scheduler.idle.release(p);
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

    /** The M has no P. Where its G cannot be frozen, it runs on until it gives way. */
    private void enqueueAndEndClaim(Machine m, @Nullable Turn rest, long ranFor) {
        try {
            Goroutine g = askToYield(m, rest, ranFor);
            if (g == null || !hogs.freezer.isAvailable()) return;
            // One that is next in line may have a P again in a moment, and JVMTI is not acquired for one that gives
            // way.
            boolean atOnce = rest == null && !hogs.isEmpty() && hogs.freezer.isStarted();
            Hog hog = hogs.add(g, m, rest);
            hog.freezeAt = atOnce ? now : now + Math.min(LOAN_NANOS, slice);
            unfrozen.add(hog);
        } finally {
            m.gate.endClaim();
        }
    }

    /** One that is no hog gives way only for want of a P, and then joins the woken goroutines. */
    private @Nullable Goroutine askToYield(Machine m, @Nullable Turn rest, long ranFor) {
        Fiber fiber = m.mounted();
        if (fiber == null) return null;
        if (rest == null || rest.ofHog) m.gate.raise(Gate.YIELD);
        scheduler.sysmon.preemptions.increment();
        SchedulerListener listener = scheduler.listener;
        if (listener != null) listener.preempted(m, fiber.goroutine(), ranFor);
        SchedulerListener stalls = scheduler.stallListener;
        // Once for each slice, however often it was cut short.
        if (stalls != null && rest == null) stalls.preempted(m, fiber.goroutine(), Math.max(ranFor, slice));
        return fiber.goroutine();
    }

    /** Asks again after each slice, since a freeze fails when it meets the G in scheduler code. */
    private void freezeHogs() {
        for (int count = unfrozen.size(); count > 0; count--) {
            Hog hog = unfrozen.remove();
            if (!hog.isWaiting() || hog.isFrozen()) continue;
            unfrozen.add(hog);
            if (now < hog.freezeAt) continue;
            hog.freezeAt = now + slice;
            hogs.freezer.freeze(hog);
        }
    }

    /** Finds goroutines that came back from blocking and compute on with no P. */
    private void catchStrays() {
        long start = scheduler.clock.now();
        for (Machine m : scheduler.machines.all()) {
            OsThread os = m.os;
            long cpu = os != null && isStray(m) && hogs.freezer.isAvailable() ? os.cpuTime() : 0;
            if (cpu <= 0 || m.strayingSince == 0) {
                m.strayingSince = Math.max(cpu, 0);
            } else if (cpu - m.strayingSince >= slice && m.gate.tryClaim()) {
                catchStray(m, cpu - m.strayingSince);
                m.strayingSince = 0;
            }
        }
        // Bounded, since a collection or a first use of the management classes may have stretched this search.
        long rest = Math.min(STRAY_SEARCH_PART * (scheduler.clock.now() - start), MAX_STRAY_SEARCH_PERIOD);
        nextStraySearch = now + Math.max(slice, rest);
    }

    private static boolean isStray(Machine m) {
        return m.hog == null && m.processor() == null && m.mounted() != null; // in the order of Machine.finishEntry
    }

    /** Ends the claim on its gate. */
    private void catchStray(Machine m, long ranFor) {
        boolean stray = isStray(m);
        Processor p = stray ? scheduler.idle.tryAcquire(null) : null;
        if (p != null) m.attach(p);
        if (stray && p == null) enqueueAndEndClaim(m, null, ranFor);
        else m.gate.endClaim();
    }

    private boolean canGetAnM() {
        return scheduler.idle.hasIdleWorker() || scheduler.machines.canStart();
    }

    /** With no M to spare, only a hog that brings its own can use a P. */
    private void resumeHogsOnIdlePs() {
        for (Processor p; (p = scheduler.idle.tryAcquire(null)) != null; ) {
            // A P that is leaving must stay idle, to be found there.
            Machine m = p.isRequested(Processor.RETIRE) ? null : hogs.resumeMounted(p, true);
            if (m == null) {
                scheduler.idle.release(p);
                return;
            }
            if (wokenGoroutinesWaitFor(p)) m.gate.raise(Gate.YIELD); // they need its M
        }
    }

    private void wakeAt(long deadline) {
        if (deadline > now) nextDeadline = Math.min(nextDeadline, deadline);
    }
}
