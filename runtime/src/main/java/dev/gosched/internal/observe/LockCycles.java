package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.observe.report.Dump;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import dev.gosched.internal.wait.Locks;
import dev.gosched.internal.wait.OwnedLock;
import dev.gosched.internal.wait.Waiter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import org.jspecify.annotations.Nullable;

/** Finds threads that each wait, with no timeout, for a lock that the next one holds. */
final class LockCycles {
    private record Wait(Thread waiter, Object lock, Thread holder) {
        /** Runs no {@code equals} of the program's. */
        boolean isSameAs(@Nullable Wait other) {
            return other != null && lock == other.lock && holder == other.holder;
        }
    }

    private LockCycles() {}

    /** Each cycle as a line for every wait in it. Platform threads may be part of one. */
    static List<List<String>> among(List<Fiber> fibers) {
        return cyclesAmong(fibers).stream().map(LockCycles::describe).toList();
    }

    /**
     * Returns a warning, with stacks, for the first cycle that is not in the set, or else "". It adds every cycle to
     * the set.
     */
    static String firstNew(List<Fiber> fibers, Set<List<String>> known) {
        List<List<Wait>> fresh = new ArrayList<>();
        for (List<Wait> cycle : cyclesAmong(fibers)) {
            if (known.add(describe(cycle))) fresh.add(cycle);
        }
        if (fresh.isEmpty()) return "";
        StringBuilder out = new StringBuilder("lock cycle");
        if (fresh.size() > 1) out.append(", and ").append(fresh.size() - 1).append(" more that a dump shows");
        out.append(":\n");
        for (Wait wait : fresh.getFirst()) {
            out.append(describe(wait)).append('\n');
            Frames.print(Frames.trimmed(wait.waiter.getStackTrace()), out);
        }
        return out.toString();
    }

    /** Whether the thread waits for a lock that has a holder, unlike a latch or a semaphore. It reads no stack. */
    static boolean waitsForHeldLock(Thread thread) {
        Object lock = parkedFor(thread);
        if (lock instanceof AbstractOwnableSynchronizer owned) return HeldLocks.ownerOf(owned) != null;
        return lock != null || thread.getState() == Thread.State.BLOCKED;
    }

    private static List<List<Wait>> cyclesAmong(List<Fiber> fibers) {
        List<Thread> threads = new ArrayList<>();
        for (Fiber fiber : fibers) threads.add(fiber.thread());
        threads.addAll(JdkThreads.platformThreads());
        List<List<Wait>> cycles = new ArrayList<>();
        Map<Thread, Wait> unvisited = waitsOf(threads);
        for (Thread first : List.copyOf(unvisited.keySet())) {
            List<Wait> cycle = follow(first, unvisited);
            if (!cycle.isEmpty() && persists(cycle)) cycles.add(cycle);
        }
        return cycles;
    }

    /** Removes the path that starts at a thread, and returns the cycle in which it ends, if any. */
    private static List<Wait> follow(Thread first, Map<Thread, Wait> unvisited) {
        List<Wait> path = new ArrayList<>();
        Thread next = first;
        for (Wait wait; (wait = unvisited.remove(next)) != null; next = wait.holder) path.add(wait);
        for (int i = 0; i < path.size(); i++) {
            if (path.get(i).waiter == next) return path.subList(i, path.size());
        }
        return List.of();
    }

    /** The waits were read at different moments, between which a lock may have changed hands. */
    private static boolean persists(List<Wait> cycle) {
        Map<Thread, Wait> again = waitsOf(cycle.stream().map(Wait::waiter).toList());
        return cycle.stream().allMatch(wait -> wait.isSameAs(again.get(wait.waiter)));
    }

    /** Only a thread that waits for a lock can be in a cycle, so no other is looked for as a holder. */
    private static Map<Thread, Wait> waitsOf(List<Thread> threads) {
        Map<Thread, Object> wanted = new LinkedHashMap<>();
        Map<Long, Thread> byGoroutine = new HashMap<>();
        List<Thread> waiters = new ArrayList<>();
        for (Thread thread : threads) {
            Object lock = parkedFor(thread);
            if (lock == null && thread.getState() != Thread.State.BLOCKED) continue;
            waiters.add(thread);
            if (lock != null) wanted.put(thread, lock);
            Fiber fiber = Fiber.of(thread);
            if (fiber != null) byGoroutine.put(fiber.goroutine().id(), thread);
        }
        Map<Thread, Wait> waits = wanted.size() < waiters.size() ? monitorWaitsOf(waiters) : new LinkedHashMap<>();
        wanted.forEach((thread, lock) -> {
            Thread holder = Locks.holderOf(lock, byGoroutine::get);
            if (holder != null) waits.put(thread, new Wait(thread, lock, holder));
        });
        return waits;
    }

    private static @Nullable Object parkedFor(Thread thread) {
        Fiber fiber = Fiber.of(thread);
        boolean untimed = thread.getState() == Thread.State.WAITING
                && (fiber == null || !Waiter.of(fiber).isTimed());
        return untimed ? Locks.parkedFor(thread) : null;
    }

    private static Map<Thread, Wait> monitorWaitsOf(Collection<Thread> threads) {
        var holders = new IdentityHashMap<Object, Thread>();
        Map<Thread, Object> wanted = new LinkedHashMap<>();
        for (Thread thread : threads) {
            HeldLocks.Monitors monitors = HeldLocks.monitorsOf(thread);
            if (monitors.wanted() != null) wanted.put(thread, monitors.wanted());
            for (Object held : monitors.held()) {
                // One that is coming back from Object.wait still lists the monitor as its own.
                if (held != monitors.wanted()) holders.put(held, thread);
            }
        }
        Map<Thread, Wait> waits = new LinkedHashMap<>();
        wanted.forEach((thread, monitor) -> {
            Thread holder = holders.get(monitor);
            if (holder != null) waits.put(thread, new Wait(thread, monitor, holder));
        });
        return waits;
    }

    private static List<String> describe(List<Wait> cycle) {
        Wait first = Collections.min(cycle, Comparator.comparingLong(wait -> wait.waiter.threadId()));
        Collections.rotate(cycle, -cycle.stream().map(Wait::waiter).toList().indexOf(first.waiter));
        return cycle.stream().map(LockCycles::describe).toList();
    }

    private static String describe(Wait wait) {
        return name(wait.waiter) + " waits for " + kind(wait.lock) + "@"
                + Integer.toHexString(System.identityHashCode(wait.lock)) + ", held by " + name(wait.holder);
    }

    private static String kind(Object lock) {
        if (lock instanceof OwnedLock) return "Mutex";
        if (lock instanceof AbstractOwnableSynchronizer)
            return lock.getClass().getNestHost().getSimpleName();
        return "the monitor of " + Text.printable(lock.getClass().getName());
    }

    private static String name(Thread thread) {
        Fiber fiber = Fiber.of(thread);
        return fiber == null
                ? "thread \"" + Text.printable(thread.getName()) + "\""
                : Dump.name(fiber.goroutine().id(), thread.getName());
    }
}
