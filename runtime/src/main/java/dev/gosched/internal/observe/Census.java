package dev.gosched.internal.observe;

import dev.gosched.diag.GoroutineInfo;
import dev.gosched.diag.GoroutineInfo.State;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.jvm.threads.Stacks;
import dev.gosched.internal.observe.report.Dump;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lists goroutines one by one while the program keeps running, so one that starts or ends meanwhile may be left out.
 */
final class Census {
    /** What is shared by all goroutines with the same frames. */
    private record Stack(List<StackTraceElement> frames, String waitReason) {}

    private final Set<Goroutine> queued;
    private final Map<Fiber, Machine> mounted = new HashMap<>();
    private final Map<List<StackTraceElement>, Stack> stacks = new ConcurrentHashMap<>();
    private final Map<List<StackTraceElement>, List<StackTraceElement>> trimmed = new ConcurrentHashMap<>();
    private final long now;

    Census(Scheduler scheduler) {
        this.queued = new HashSet<>(scheduler.queuedGoroutines());
        this.now = scheduler.now();
        for (Machine m : scheduler.machines()) {
            Fiber fiber = m.mounted();
            if (fiber != null) mounted.put(fiber, m);
        }
    }

    /** Every goroutine, by id. */
    static List<GoroutineInfo> of(Scheduler scheduler) {
        return new Census(scheduler).everything(Reachability.listedFibers(scheduler));
    }

    static Dump dump(Scheduler scheduler) {
        Census census = new Census(scheduler);
        List<Fiber> fibers = Reachability.listedFibers(scheduler);
        return new Dump(census.everything(fibers), LockCycles.among(fibers));
    }

    /**
     * Finds a goroutine by id. It reads the queues first, so that one which leaves them meanwhile is found by its
     * fiber.
     */
    static Goroutine find(Scheduler scheduler, long id) {
        List<Goroutine> all = scheduler.queuedGoroutines();
        for (Fiber fiber : Reachability.listedFibers(scheduler)) all.add(fiber.goroutine());
        return all.stream()
                .filter(g -> g.id() == id)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("there is no goroutine " + id));
    }

    /** The scheduler's fibers that have a goroutine, adopted ones included. */
    static List<Fiber> fibersOf(Scheduler scheduler) {
        List<Fiber> fibers = new ArrayList<>();
        JdkThreads.forEach(Scope.allFibers().stream().map(Fiber::thread), thread -> {
            Fiber fiber = Fiber.of(thread);
            if (fiber != null && fiber.scheduler() == scheduler) fibers.add(fiber);
        });
        return fibers;
    }

    /** The fibers' goroutines, and those that have no fiber yet. */
    List<GoroutineInfo> everything(List<Fiber> fibers) {
        Map<Long, GoroutineInfo> byId = new TreeMap<>(); // one that moved between two lists is seen twice
        for (Goroutine g : queued) {
            if (g.hasStarted()) continue;
            byId.put(
                    g.id(),
                    new GoroutineInfo(
                            g.id(),
                            "",
                            State.RUNNABLE,
                            "",
                            Duration.ZERO,
                            Duration.ZERO,
                            g.group().name(),
                            Duration.ZERO,
                            List.of()));
        }
        for (GoroutineInfo g : only(fibers)) byId.put(g.id(), g);
        return List.copyOf(byId.values());
    }

    List<GoroutineInfo> only(List<Fiber> fibers) {
        return fibers.stream()
                .map(this::look)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingLong(GoroutineInfo::id))
                .toList();
    }

    private @Nullable GoroutineInfo look(Fiber fiber) {
        Goroutine g = fiber.goroutine();
        Thread thread = fiber.thread();
        Thread.State threadState = thread.getState();
        WaitReason ours = Waiter.of(fiber).reason();
        State state = stateOf(fiber, threadState);
        Duration waited = Duration.ofNanos(Stacks.isMounted(thread) ? 0 : Math.max(now - fiber.stoppedAt(), 0));
        Duration ran = Duration.ofNanos(fiber.carrier() instanceof Machine m ? Math.max(now - m.runningSince(), 0) : 0);
        String group = g.group().name();
        Duration cpu = Duration.ofNanos(fiber.carrier() instanceof Machine m ? fiber.cpuTimeOn(m) : fiber.cpuTime());
        StackTraceElement[] frames = thread.getStackTrace();
        if (!thread.isAlive()) return null;

        Stack stack = stacks.computeIfAbsent(Arrays.asList(frames), _ -> read(frames));
        if (state != State.WAITING)
            return new GoroutineInfo(g.id(), thread.getName(), state, "", Duration.ZERO, ran, group, cpu, stack.frames);
        String reason = threadState == Thread.State.BLOCKED
                ? "synchronized"
                : ours != null ? ours.toString() : stack.waitReason;
        return new GoroutineInfo(g.id(), thread.getName(), state, reason, waited, ran, group, cpu, stack.frames);
    }

    private Stack read(StackTraceElement[] frames) {
        return new Stack(trimmed.computeIfAbsent(Frames.trimmed(frames), same -> same), Frames.waitReason(frames));
    }

    private State stateOf(Fiber fiber, Thread.State threadState) {
        boolean isMounted = Stacks.isMounted(fiber.thread());
        if (threadState != Thread.State.RUNNABLE) {
            // To the JDK, a goroutine that was woken directly is parked until it runs.
            return !isMounted && queued.contains(fiber.goroutine()) ? State.RUNNABLE : State.WAITING;
        }
        if (!isMounted) return State.RUNNABLE;
        Machine m = mounted.get(fiber);
        if (m == null || m.processor() != null || fiber.thread() == Thread.currentThread()) return State.RUNNING;
        return m.isPreempted() ? State.PREEMPTED : State.SYSCALL;
    }
}
