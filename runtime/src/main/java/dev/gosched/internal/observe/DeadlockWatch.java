package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.Outsiders;
import dev.gosched.internal.observe.report.Dump;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.UnreadFailure;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import dev.gosched.internal.wait.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a deadlock of the whole process, by Go's rule: every thread waits, and there is no timer or socket to wake one.
 * That is a proof only if nothing outside those threads can call the program. With a proof, the waiting runs throw.
 * Without one, or with no run to throw from, it prints a warning.
 *
 * <p>The eager check also finds a run that is stuck while the rest of the process goes on, but takes a full collection.
 */
public final class DeadlockWatch {
    private static final int IDLE_LOOKS_BEFORE_WARNING = 2;

    // Threads that wake each other through the JDK's locks can look asleep at every look, but they use the CPU.
    private static final Duration IDLE_CPU_PER_LOOK = Duration.ofMillis(50);

    private final Scheduler scheduler;
    private final boolean eager;

    private @Nullable Standstill standstill;
    private Duration cpuAtLastLook = Duration.ZERO;
    private int idleLooks;
    private boolean isJudged;
    private boolean isSuspect;
    private boolean hasWarned;

    DeadlockWatch(Scheduler scheduler, boolean eager) {
        this.scheduler = scheduler;
        this.eager = eager;
    }

    /** Whether the fiber waits with no timeout, and not for a socket. */
    public static boolean waitsWithNoEnd(Fiber fiber) {
        Thread.State state = fiber.thread().getState();
        if ((state != Thread.State.WAITING && state != Thread.State.BLOCKED)
                || Waiter.of(fiber).isTimed()) return false;
        return Waiter.of(fiber).reason() != null
                || !Frames.waitReason(fiber.thread().getStackTrace()).equals("IO wait");
    }

    /** Called once a second. */
    void look() {
        Standstill before = standstill;
        standstill = Standstill.of(scheduler);
        if (standstill == null || !standstill.equals(before)) isJudged = false;
        else if (!isJudged) judge(standstill);
        else if (isSuspect && !hasWarned) warnIfItLasts(standstill);
        if (eager) checkEagerly();
    }

    /** Reads every goroutine, so it is called once for each standstill that has lasted from one look to the next. */
    private void judge(Standstill still) {
        List<Fiber> fibers = Reachability.listedFibers(scheduler);
        boolean usesGosched = still.anyThreadWaitsInGosched()
                || fibers.stream().anyMatch(fiber -> Waiter.of(fiber).reason() != null || !fiber.isAdopted());
        isSuspect = usesGosched && fibers.stream().allMatch(DeadlockWatch::waitsWithNoEnd);
        isJudged = true;
        idleLooks = 0;
        boolean proven = isSuspect
                && still.allThreadsWaitInGosched()
                && fibers.size() == still.goroutines()
                && fibers.stream().allMatch(Fiber::isParked)
                && !Outsiders.mayCallIn()
                && still.equals(Standstill.of(scheduler));
        if (!proven) return;
        Map<WatchedRun, List<Fiber>> runs = byRun(fibers);
        if (!runs.isEmpty()) failInnermost(runs);
        else if (!hasWarned) warn(still, "deadlock!");
    }

    private void warnIfItLasts(Standstill still) {
        idleLooks = usedNoCpu() ? idleLooks + 1 : 0;
        if (idleLooks >= IDLE_LOOKS_BEFORE_WARNING) warn(still, "probably a deadlock");
    }

    private boolean usedNoCpu() {
        Duration before = cpuAtLastLook;
        cpuAtLastLook = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        return cpuAtLastLook.minus(before).compareTo(IDLE_CPU_PER_LOOK) < 0;
    }

    /** Fails only the innermost runs. An enclosing run gets their exception, which its code may handle. */
    private void failInnermost(Map<WatchedRun, List<Fiber>> runs) {
        Set<Scope> enclosing = new HashSet<>();
        for (WatchedRun run : runs.keySet()) enclosing.add(run.enclosing);
        runs.keySet().removeIf(run -> enclosing.contains(run.scope()));
        Census census = new Census(scheduler);
        Map<WatchedRun, String> dumps = new HashMap<>();
        runs.forEach((run, own) -> dumps.put(run, new Dump(census.only(own), LockCycles.among(own)).text()));
        dumps.forEach(WatchedRun::deadlocked);
    }

    private void warn(Standstill still, String verdict) {
        StringBuilder out = new StringBuilder("gosched: all goroutines and threads are asleep - ")
                .append(verdict)
                .append(" (-Dgosched.deadlockCheck=false turns this warning off)\n");
        for (String unread : UnreadFailure.describeAll()) {
            out.append("nobody has read the failure of ")
                    .append(Text.printable(unread))
                    .append('\n');
        }
        out.append(Census.dump(scheduler).text());
        still.printThreads(out);
        System.err.print(out);
        hasWarned = true;
    }

    private void checkEagerly() {
        List<WatchedRun> suspects = suspects();
        if (suspects.isEmpty() || Reachability.obstacle().isPresent()) return;
        Reachability.Verdict verdict = Reachability.check(scheduler, suspects);
        Map<WatchedRun, List<Fiber>> stuck = byRun(verdict.stuck());
        stuck.keySet().retainAll(verdict.stuckRuns());
        failInnermost(stuck);
    }

    /** The runs whose goroutines have all been waiting for 1, 2, 4, 8 ... looks. */
    private List<WatchedRun> suspects() {
        List<WatchedRun> suspects = new ArrayList<>();
        byRun(Reachability.listedFibers(scheduler)).forEach((run, own) -> {
            run.quietLooks = own.stream().allMatch(DeadlockWatch::waitsWithNoEnd) ? run.quietLooks + 1 : 0;
            if (Long.bitCount(run.quietLooks) == 1) suspects.add(run);
        });
        return suspects;
    }

    private static Map<WatchedRun, List<Fiber>> byRun(List<Fiber> fibers) {
        Map<WatchedRun, List<Fiber>> runs = new HashMap<>();
        for (Fiber fiber : fibers) {
            WatchedRun run = WatchedRun.of(fiber);
            if (run != null) runs.computeIfAbsent(run, _ -> new ArrayList<>()).add(fiber);
        }
        return runs;
    }
}
