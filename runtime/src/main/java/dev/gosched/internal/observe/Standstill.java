package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.IdleHelpers;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.Outsiders;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerStats;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import dev.gosched.internal.wait.Waiter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A look that found every platform thread of the program waiting with no timeout, and the scheduler with no work and no
 * timer. It reads no goroutine, so it is cheap. If two looks are equal, no goroutine was dispatched between them, and no
 * thread left a wait of gosched's, since a platform thread has a new {@link Waiter} for each.
 *
 * @param threads each with its waiter, if it waits in one of gosched's primitives
 * @param helpers the JDK's idle threads, each with its CPU time, which shows that it has not run between two looks
 */
record Standstill(long dispatches, long goroutines, Map<Thread, Optional<Waiter>> threads, Map<Thread, Long> helpers) {
    /** Null if anything can run, or if the program has asked to wait for the JVM's shutdown. */
    static @Nullable Standstill of(Scheduler scheduler) {
        Map<Thread, Optional<Waiter>> threads = new LinkedHashMap<>();
        Map<Thread, Long> helpers = new HashMap<>();
        for (Thread thread : JdkThreads.platformThreads()) {
            if (thread instanceof Machine m && m.scheduler() != scheduler) return null;
            if (Outsiders.isService(thread)) continue;
            long cpuTime = IdleHelpers.isIdle(thread) ? Management.cpuTime(thread) : -1;
            if (cpuTime >= 0) {
                helpers.put(thread, cpuTime);
                continue;
            }
            Thread.State state = thread.getState();
            if (state != Thread.State.WAITING && state != Thread.State.BLOCKED) return null;
            Waiter waiter = LockSupport.getBlocker(thread) instanceof Waiter ours ? ours : null;
            if (waiter != null && waiter.reason() == null) return null; // it has been woken
            threads.put(thread, Optional.ofNullable(waiter));
        }
        for (Processor p : scheduler.processorsEverMade()) {
            if (p.pendingTimers() > 0) return null;
        }
        SchedulerStats stats = scheduler.stats();
        boolean idle = stats.globalQueue() + stats.localQueues() == 0 && stats.idleProcs() == stats.procs();
        if (!idle || Outsiders.awaitsShutdown()) return null;
        return new Standstill(stats.dispatches(), stats.goroutines(), threads, helpers);
    }

    boolean anyThreadWaitsInGosched() {
        return threads.values().stream().anyMatch(Optional::isPresent);
    }

    boolean allThreadsWaitInGosched() {
        return threads.values().stream().allMatch(Optional::isPresent);
    }

    void printThreads(StringBuilder out) {
        threads.forEach((thread, waiter) -> {
            String reason = waiter.map(Waiter::reason).map(Object::toString).orElse("waiting");
            out.append("\nthread \"" + Text.printable(thread.getName()) + "\" [" + reason + "]:\n");
            Frames.print(Frames.trimmed(thread.getStackTrace()), out);
        });
    }
}
