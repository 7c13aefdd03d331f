package dev.gosched.internal.preempt;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.wait.Locks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds the waiting jobs that hold a lock which another thread wants, so that they can run first. The JVM does not
 * report contended locks to a scheduler, so a background thread scans all threads, and sleeps most of the time.
 *
 * <p>A job that waits in the line of a group which its goroutine has left is treated in the same way. It joins its new
 * group as soon as it runs, and the old one may not run for a long time.
 */
final class Holders implements Runnable {
    // It rests for this many times as long as it worked, within these bounds.
    private static final int REST_FACTOR = 200;
    private static final long MAX_REST_NANOS = 100_000_000;
    private static final int LEAST_REST_FACTOR = 50;

    // Many threads are usually blocked on few monitors.
    private static final int MOST_BLOCKED_READ = 64;

    private final Preemption jobs;
    private final long slice;
    private volatile boolean isRunning;

    // For its thread.
    private Set<LiveJob> wanted = Set.of();

    Holders(Preemption jobs, long slice) {
        this.jobs = jobs;
        this.slice = slice;
    }

    /** For sysmon: starts the thread if there is any job to look at. */
    void startIfNeeded() {
        if (isRunning || !jobs.keepsAny() || !ServiceThreads.mayLoadClasses()) return;
        Thread thread = ServiceThreads.create("gosched-holders", this);
        isRunning = true;
        if (!ServiceThreads.tryStart(thread)) isRunning = false;
    }

    /** Ends after a hundred slices with nothing to do. */
    @Override
    public void run() {
        long rest = slice;
        for (int idleLooks = 0; idleLooks < 100; ) {
            Thread.interrupted();
            LockSupport.parkNanos(rest);
            boolean needed = jobs.keepsAny() || !wanted.isEmpty();
            idleLooks = needed ? 0 : idleLooks + 1;
            try {
                long before = Management.cpuTime(Thread.currentThread());
                if (needed && ServiceThreads.mayLoadClasses()) look();
                long cost = Management.cpuTime(Thread.currentThread()) - before;
                rest = Math.max(
                        slice, Math.min(REST_FACTOR * cost, Math.max(MAX_REST_NANOS, LEAST_REST_FACTOR * cost)));
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            }
        }
        isRunning = false;
    }

    private void look() {
        // Jobs that were wanted last time may be running now, and keep their priority while they hold the lock.
        List<Job> candidates = jobs.waiting();
        candidates.addAll(wanted);
        Map<Thread, LiveJob> byThread = new HashMap<>();
        Map<Long, Thread> byId = new HashMap<>();
        Set<LiveJob> found = new HashSet<>();
        for (Job job : candidates) {
            if (job.state() == Job.State.DONE) continue;
            if (jobs.hasLeftItsGroup((LiveJob) job)) found.add((LiveJob) job);
            Fiber fiber = Fiber.of(((LiveJob) job).goroutine);
            if (fiber == null || Fiber.isFresh(fiber.thread())) continue;
            byThread.put(fiber.thread(), (LiveJob) job);
            byId.put(fiber.goroutine().id(), fiber.thread());
        }

        List<Thread> blocked = new ArrayList<>();
        JdkThreads.forEach(Scope.allFibers().stream().map(Fiber::thread), thread -> {
            Object lock = Locks.parkedFor(thread);
            if (lock != null) note(byThread.get(Locks.holderOf(lock, byId::get)), thread, found);
            else if (blocked.size() < MOST_BLOCKED_READ && thread.getState() == Thread.State.BLOCKED)
                blocked.add(thread);
        });
        if (!blocked.isEmpty()) findMonitorHolders(byThread, blocked, found);

        for (LiveJob job : wanted) jobs.setWanted(job, found.contains(job));
        for (LiveJob job : found) jobs.setWanted(job, true);
        wanted = found;
    }

    private static void findMonitorHolders(Map<Thread, LiveJob> byThread, List<Thread> blocked, Set<LiveJob> found) {
        var waiters = new IdentityHashMap<Object, Thread>();
        for (Thread thread : blocked) {
            Object monitor = HeldLocks.monitorsOf(thread).wanted();
            if (monitor != null && (!waiters.containsKey(monitor) || !isHeld(thread))) waiters.put(monitor, thread);
        }
        byThread.forEach((thread, job) -> {
            // A waiting job that is not frozen is still running, so it needs no help, and reading its monitors may be
            // slow.
            if (waiters.isEmpty() || (job.shouldBeFrozen() && job.freeze() != LiveJob.Freeze.FROZEN)) return;
            for (Object monitor : HeldLocks.monitorsOfAny(thread).held()) {
                Thread waiter = waiters.get(monitor);
                if (waiter != null) note(job, waiter, found);
            }
        });
    }

    /**
     * Skips a holder if both its group and the waiter's are held back. Running it would only let them exceed their
     * shares.
     */
    private static void note(@Nullable LiveJob holder, Thread waiter, Set<LiveJob> found) {
        if (holder != null && !(holder.share.isHeld() && isHeld(waiter))) found.add(holder);
    }

    private static boolean isHeld(Thread thread) {
        Fiber fiber = Fiber.of(thread);
        return fiber != null && fiber.goroutine().group().share instanceof Share share && share.isHeld();
    }
}
