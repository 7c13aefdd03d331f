package dev.gosched.internal.observe;

import dev.gosched.diag.GoroutineInfo;
import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.threads.HiddenExecutors;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.scope.Scope;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Asks the collector which parked goroutines nothing can wake. Whatever could wake one refers to it: a channel or a
 * lock through its queue, a timer, the poller, or a task or thread that holds it. So parked fibers are taken off the
 * scheduler's lists and held only by a {@link FinalHold} during one collection. Those that the collector did not reach
 * are stuck. An unrelated reference can hide a stuck goroutine, but cannot make a live one look stuck.
 *
 * <p>The frame that starts the collection must refer to no fiber, which is why the work is spread over small methods.
 */
public final class Reachability {
    // The last two collectors treat everything that a held stack refers to as reachable.
    private static final List<String> OBSTACLES =
            List.of("DisableExplicitGC", "ExplicitGCInvokesConcurrent", "UseZGC", "UseShenandoahGC");

    // Held while fibers are unlisted.
    private static final ReentrantLock LOCK = new ReentrantLock();

    /**
     * @param stuck the fibers that nothing can wake, short of their scope's cancellation
     * @param stuckRuns the suspects in which, besides those, nothing runs or can start a goroutine
     */
    record Verdict(List<Fiber> stuck, Set<WatchedRun> stuckRuns) {}

    private record Hidden(Unlisting unlisting, List<Scope> scopes, HiddenExecutors executors) {
        void undo() {
            executors.restore();
            unlisting.undo();
        }
    }

    private final List<WatchedRun> suspects;
    private final List<WeakReference<Fiber>> fiberProbes = new ArrayList<>();
    private final List<WeakReference<Scope>> scopeProbes = new ArrayList<>();

    private Reachability(List<WatchedRun> suspects) {
        this.suspects = suspects;
    }

    /** The JVM flag, if any, under which a check would find nothing. */
    static Optional<String> obstacle() {
        return OBSTACLES.stream().filter(Launch::turnedOn).findFirst();
    }

    /** The goroutines that wait for something that no live code can reach, by id. */
    public static List<GoroutineInfo> leaks(Scheduler scheduler) {
        obstacle().ifPresent(flag -> {
            throw new IllegalStateException(
                    "finding leaks takes a full collection by G1, Parallel or Serial, which -XX:+" + flag
                            + " rules out");
        });
        List<Fiber> stuck = check(scheduler, List.of()).stuck();
        return new Census(scheduler).only(stuck);
    }

    /** Lists the fibers. It first waits for any check to end, since a check takes some of them off the lists. */
    static List<Fiber> listedFibers(Scheduler scheduler) {
        return withListedFibers(scheduler, Function.identity());
    }

    /** Passes the fibers to a reader. No check runs meanwhile, so the reader's references cannot hide a leak. */
    static <T> T withListedFibers(Scheduler scheduler, Function<List<Fiber>, T> reader) {
        LOCK.lock();
        try {
            return reader.apply(Census.fibersOf(scheduler));
        } finally {
            LOCK.unlock();
        }
    }

    /** Takes one full collection, however many runs are suspected. */
    static Verdict check(Scheduler scheduler, List<WatchedRun> suspects) {
        LOCK.lock();
        try {
            Reachability check = new Reachability(suspects);
            FinalHold<Hidden> hold = check.hide(scheduler);
            System.gc();
            return check.judge(hold.recover());
        } finally {
            LOCK.unlock();
        }
    }

    private FinalHold<Hidden> hide(Scheduler scheduler) {
        Hidden hidden = new Hidden(new Unlisting(), new ArrayList<>(), new HiddenExecutors());
        try {
            for (Fiber fiber : Census.fibersOf(scheduler)) {
                if (!fiber.isParked()) continue;
                fiberProbes.add(new WeakReference<>(fiber));
                hidden.unlisting.add(fiber);
                // Its executor could still interrupt it. That rules out proof of a deadlock, but it is a leak all the
                // same.
                if (suspects.isEmpty()) hidden.executors.hideThatOf(fiber.thread());
            }
            for (WatchedRun run : suspects) {
                Scope scope = Objects.requireNonNull(run.scope());
                hidden.scopes.add(scope);
                scopeProbes.add(new WeakReference<>(scope));
                hidden.unlisting.add(scope);
            }
            FinalHold<Hidden> hold = new FinalHold<>(hidden);
            for (int i = 0; i < suspects.size(); i++) suspects.get(i).hide();
            return hold;
        } catch (RuntimeException | Error e) {
            hidden.undo();
            throw e;
        }
    }

    private Verdict judge(Hidden hidden) {
        for (int i = 0; i < suspects.size(); i++) suspects.get(i).restore(hidden.scopes.get(i));
        hidden.undo();
        List<Fiber> stuck = new ArrayList<>();
        for (int i = 0; i < fiberProbes.size(); i++) {
            Fiber fiber = hidden.unlisting.fibers().get(i);
            // One that woke and ended during the check is unreachable too.
            if (fiberProbes.get(i).refersTo(null) && fiber.isParked()) stuck.add(fiber);
        }
        Set<WatchedRun> stuckRuns = new HashSet<>();
        for (int i = 0; i < suspects.size(); i++) {
            if (scopeProbes.get(i).refersTo(null)) stuckRuns.add(suspects.get(i));
        }
        return new Verdict(stuck, stuckRuns);
    }
}
