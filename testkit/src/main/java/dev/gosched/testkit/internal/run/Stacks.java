package dev.gosched.testkit.internal.run;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Describes what actors wait for and where, without the frames of the harness. Each paragraph begins with a blank line. */
public final class Stacks {
    private static final int MAX_ACTORS = 50;
    private static final int MAX_FRAMES = 50;

    private static final List<String> HARNESS = List.of(
            "dev.gosched.BodyGoroutine",
            "dev.gosched.Run",
            "dev.gosched.SupervisedGoroutine",
            "dev.gosched.internal.",
            "dev.gosched.testkit.SeededTest",
            "dev.gosched.testkit.SimulationExtension",
            "dev.gosched.testkit.internal.",
            "java.lang.GoschedHooks",
            "java.lang.System$1",
            "java.lang.VirtualThread",
            "java.lang.reflect.",
            "java.util.concurrent.locks.LockSupport",
            "jdk.internal.",
            "org.junit.jupiter.engine.",
            "org.junit.platform.commons.");

    private Stacks() {}

    /** Takes the harness's frames out of an exception, its causes and what it suppressed. */
    public static void trim(Throwable thrown) {
        trim(thrown, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static void trim(@Nullable Throwable thrown, Set<Throwable> seen) {
        if (thrown == null || !seen.add(thrown)) return;
        thrown.setStackTrace(trimmed(thrown.getStackTrace()).toArray(StackTraceElement[]::new));
        trim(thrown.getCause(), seen);
        for (Throwable suppressed : thrown.getSuppressed()) trim(suppressed, seen);
    }

    private static List<StackTraceElement> trimmed(StackTraceElement[] stack) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (int i = 0; i < stack.length; i++) {
            boolean calledByKit = i + 1 < stack.length && isHarness(stack[i + 1]);
            boolean isKitsYield = calledByKit && stack[i].toString().contains("java.lang.Thread.yield");
            if (!isHarness(stack[i]) && !isKitsYield) frames.add(stack[i]);
        }
        return frames;
    }

    private static boolean isHarness(StackTraceElement frame) {
        return Origins.startsWithAny(frame.getClassName(), HARNESS);
    }

    /** The innermost line of the calling thread's stack that is the program's. */
    static String callerLocation() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(frame -> Origins.isProgram(frame.getDeclaringClass()))
                        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                        .findFirst()
                        .orElse("in the JDK"));
    }

    /** A line for each frame. */
    static String frames(StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : trimmed(stack).stream().limit(MAX_FRAMES).toList()) {
            text.append("\n\tat ")
                    .append(new StackTraceElement(
                            frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()));
        }
        return text.toString();
    }

    static String ofLiveActors(Trial trial) {
        StringBuilder text = new StringBuilder();
        trial.live.stream().limit(MAX_ACTORS).forEach(actor -> text.append(of(actor, stateOf(trial, actor))));
        int omitted = trial.live.size() - MAX_ACTORS;
        if (omitted > 0) text.append("\n\nand ").append(omitted).append(" more");
        return text.toString();
    }

    static String of(Actor actor, String state) {
        Thread thread = actor.thread;
        if (thread == null) return "\n\n" + actor + " [not started]";
        String name = thread.getName().isEmpty() ? "" : " \"" + thread.getName() + "\"";
        return "\n\n" + actor + name + " [" + state + "]:" + frames(thread.getStackTrace());
    }

    private static String stateOf(Trial trial, Actor actor) {
        if (actor.monitors.awaitsNotify() && !actor.runnable) return "Object.wait";
        if (trial.monitors.holderOfWanted(actor) != null) return "monitor";
        if (actor.runnable || actor.monitors.isInWait()) return "runnable";
        String reason = trial.stage.waitReason(actor);
        if (reason != null) return reason;
        return actor.thread().getState() == Thread.State.BLOCKED ? "monitor" : "waiting in the JDK";
    }

    private record LockWait(Actor waiter, String lock, Actor holder) {
        @Override
        public String toString() {
            String place = waiter.site == null ? "" : " at " + waiter.site.location();
            return "\n  " + waiter + " waits" + place + " for " + lock + ", held by " + holder;
        }
    }

    /** A paragraph for each ring of actors in which each waits for a lock that the next holds. */
    static String lockCycles(Trial trial) {
        StringBuilder text = new StringBuilder();
        Set<Actor> visited = new HashSet<>();
        for (Actor first : trial.live) {
            List<LockWait> path = new ArrayList<>();
            Actor next = first;
            for (LockWait wait; visited.add(next) && (wait = lockWaitOf(trial, next)) != null; next = wait.holder) {
                path.add(wait);
            }
            int start = path.stream().map(LockWait::waiter).toList().indexOf(next);
            if (start < 0) continue;
            text.append("\n\nLock cycle:");
            path.subList(start, path.size()).forEach(text::append);
        }
        return text.toString();
    }

    private static @Nullable LockWait lockWaitOf(Trial trial, Actor actor) {
        Object monitor = actor.monitors.wanted();
        Actor holder = actor.monitors.awaitsNotify() ? null : trial.monitors.holderOfWanted(actor);
        if (monitor != null && holder != null) {
            String type = monitor instanceof Class<?> named
                    ? named.toString()
                    : "a " + monitor.getClass().getName();
            return new LockWait(actor, "the monitor of " + type, holder);
        }
        if (actor.runnable || actor.thread == null || actor.thread.getState() != Thread.State.WAITING) return null;
        holder = trial.stage.mutexHolder(actor);
        if (holder != null) return new LockWait(actor, "a Mutex", holder);
        if (!(LockSupport.getBlocker(actor.thread) instanceof AbstractOwnableSynchronizer lock)) return null;
        Thread owner = Stage.ownerOf(lock);
        String type = "a " + lock.getClass().getNestHost().getSimpleName();
        return trial.live.stream()
                .filter(other -> owner != null && other.identity() == owner)
                .findAny()
                .map(other -> new LockWait(actor, type, other))
                .orElse(null);
    }
}
