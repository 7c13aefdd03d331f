package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.JdkThreads;
import dev.gosched.internal.jvm.Outsiders;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.sched.Scope;
import dev.gosched.internal.sched.Settings;
import dev.gosched.internal.text.Frames;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for the thread that waits for a scope, whether all of its goroutines are stuck for good. While one of them can
 * run, it may yet fail and so interrupt the others. The proof takes a full collection, so most of this is about asking for
 * one seldom.
 */
public final class DeadlockWatch {
    private static final long MIN_LOOK_PERIOD = 250_000_000;
    private static final long MAX_LOOK_PERIOD = 2_000_000_000;
    private static final long MIN_QUIET = 400_000_000;

    // A collection takes up to a nanosecond a byte, so a large heap must have been quiet for longer.
    private static final int QUIET_NANOS_PER_BYTE = 4;

    // Background chores may run this often between two looks while the scheduler still counts as idle.
    private static final int IDLE_DISPATCHES = 1000;

    private static final int GROWTH = 4;

    // Checks that find nothing take at most this part of the time, however many scopes are watched.
    private static final int BUDGET_PART = 50;

    // One watch checks at a time, and the rest of what they share is its own meanwhile.
    private static final AtomicBoolean CHECKING = new AtomicBoolean();
    private static long nextAffordableGuess;
    private static long nextAffordableProof;

    // What the last collection found, which spares every healthy scope one of its own.
    private static long lastCollection = -1;
    private static long[] stuckIds = {};

    private enum Prospect {
        /** A goroutine ran lately, or waits for a timer or a socket. */
        ALIVE,
        /** No collection has come since the scope fell quiet, or since its last check. */
        UNKNOWN,
        REACHABLE,
        /** Nothing can wake its goroutines, but something may yet start another. */
        STUCK
    }

    private final Scheduler scheduler;
    private final AtomicReference<@Nullable Scope> scope;
    private final boolean enabled;
    private final long start;
    private long lastDispatches;
    private long nextCheck;
    private long lastVerdict = -1;
    private long checkInterval = 1_000_000_000;

    /** The caller must keep no other reference to the scope while it calls {@link #look}. */
    public DeadlockWatch(Scheduler scheduler, AtomicReference<@Nullable Scope> scope) {
        this.scheduler = scheduler;
        this.scope = scope;
        this.enabled = scheduler.clock() == Clock.SYSTEM
                && Settings.Source.SYSTEM.choice("gosched.deadlockCheck", "true", "false", true);
        this.start = Clock.SYSTEM.now();
    }

    /** When to call {@link #look}, on the system's clock. */
    public long nextLook() {
        if (!enabled) return Long.MAX_VALUE;
        long now = Clock.SYSTEM.now();
        return now + Math.clamp((now - start) / 16, MIN_LOOK_PERIOD, MAX_LOOK_PERIOD);
    }

    /** A dump of the scope's goroutines if they are deadlocked, and otherwise null. */
    public @Nullable String look() {
        long dispatches = scheduler.stats().dispatches();
        boolean idle = dispatches - lastDispatches <= IDLE_DISPATCHES;
        lastDispatches = dispatches;
        long now = Clock.SYSTEM.now();
        if (!idle || now < nextCheck || !CHECKING.compareAndSet(false, true)) return null;
        try {
            Prospect prospect = prospect(now);
            if (prospect != Prospect.ALIVE && isWholeProcessAsleep()) return describe(Census.fibersOf(scheduler));
            nextCheck = affordableAfter(now);
            long affordableAt = prospect == Prospect.STUCK ? nextAffordableProof : nextAffordableGuess;
            if (prospect == Prospect.REACHABLE) backOff(now);
            else if (prospect != Prospect.ALIVE && now >= affordableAt) return prove(now, prospect == Prospect.STUCK);
            return null;
        } catch (OutOfMemoryError noRoomToCheck) {
            backOff(now); // the program itself may be sound
            return null;
        } finally {
            CHECKING.set(false);
        }
    }

    private Prospect prospect(long now) {
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        long quietSince = now - Math.max(MIN_QUIET, QUIET_NANOS_PER_BYTE * heap);
        Scope watched = scope.get();
        if (watched == null || watched.isCancelled() || start > quietSince) return Prospect.ALIVE;
        long lastActive = start;
        boolean allStuck = true;
        for (Fiber fiber : watched.fibers()) {
            lastActive = Math.max(lastActive, fiber.stoppedAt());
            if (lastActive > quietSince || !waitsWithNoEnd(fiber)) return Prospect.ALIVE;
            allStuck &= Arrays.binarySearch(stuckIds, fiber.goroutine().id()) >= 0;
        }
        if (lastCollection <= Math.max(lastActive, lastVerdict)) return Prospect.UNKNOWN;
        return allStuck ? Prospect.STUCK : Prospect.REACHABLE;
    }

    /**
     * Go's own rule, which needs no collection and so is not misled by a channel that a static field or the caller holds. A
     * thread that woke a goroutine and ended meanwhile has left it queued, or changed the count of dispatches.
     */
    private boolean isWholeProcessAsleep() {
        long dispatches = scheduler.stats().dispatches();
        for (Thread thread : JdkThreads.platformThreads()) {
            if (thread instanceof Machine m && m.scheduler() != scheduler) return false;
            if (thread != Thread.currentThread() && !Outsiders.isService(thread)) return false;
        }
        if (Outsiders.anyAwaitsASignal()) return false;
        if (scheduler.processors().everMade().stream().anyMatch(p -> p.pendingTimers() > 0)) return false;
        List<Fiber> fibers = Census.fibersOf(scheduler);
        if (!fibers.stream().allMatch(DeadlockWatch::waitsWithNoEnd)) return false;
        SchedulerStats stats = scheduler.stats();
        return stats.goroutines() == fibers.size()
                && stats.globalQueue() + stats.localQueues() == 0
                && stats.idleProcs() == stats.procs()
                && scheduler.stats().dispatches() == dispatches;
    }

    private static boolean waitsWithNoEnd(Fiber fiber) {
        if (!fiber.isParked() || fiber.waiter().isTimed()) return false;
        return fiber.waiter().reason() != null
                || !Frames.waitReason(fiber.thread().getStackTrace()).equals("IO wait");
    }

    private @Nullable String prove(long now, boolean wasLikely) {
        backOff(now);
        if (Reachability.obstacle().isPresent()) return null;
        Reachability.Verdict verdict = Reachability.check(scheduler, scope);
        lastVerdict = lastCollection = now;
        stuckIds = verdict.stuck().stream()
                .mapToLong(fiber -> fiber.goroutine().id())
                .sorted()
                .toArray();
        String dump = verdict.scopeIsStuck() ? describe(verdict.stuck()) : null;
        if (dump != null) return dump;
        nextAffordableGuess = affordableAfter(now);
        if (wasLikely) nextAffordableProof = nextAffordableGuess;
        return null;
    }

    private void backOff(long now) {
        lastVerdict = lastCollection;
        nextCheck = Math.max(nextCheck, now + checkInterval);
        checkInterval *= GROWTH;
    }

    private static long affordableAfter(long workStart) {
        return workStart + BUDGET_PART * (Clock.SYSTEM.now() - workStart);
    }

    private @Nullable String describe(List<Fiber> stuck) {
        Scope watched = scope.get();
        // A scope whose last goroutine ended just now is unreachable too.
        if (watched == null || watched.isCancelled()) return null;
        List<Fiber> own = stuck.stream()
                .filter(fiber -> fiber.goroutine().scope() == watched)
                .toList();
        return own.isEmpty() ? null : DumpText.of(new Census(scheduler).only(own), LockCycles.among(own));
    }
}
