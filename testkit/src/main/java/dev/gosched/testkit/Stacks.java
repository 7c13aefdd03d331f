package dev.gosched.testkit;

import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What goroutines wait for, and where. */
final class Stacks {
    private static final int MAX_GOROUTINES = 50;

    // What lies between a test and its code, besides the machinery that every dump leaves out.
    private static final List<String> MACHINERY = List.of(
            "java.lang.reflect.",
            "java.util.concurrent.locks.LockSupport",
            "jdk.internal.",
            Trial.class.getName(),
            "dev.gosched.testkit.SimulationExtension", // by name, since JUnit may be absent
            "org.junit.platform.commons.");

    private Stacks() {}

    /** A paragraph for each goroutine, with a blank line before it. */
    static String of(Collection<Goroutine> goroutines, Predicate<Goroutine> isRunnable) {
        StringBuilder text = new StringBuilder();
        for (Goroutine g : goroutines.stream().limit(MAX_GOROUTINES).toList()) {
            text.append("\n\ngoroutine ").append(g.id());
            Fiber fiber = Fiber.of(g);
            if (fiber == null) {
                text.append(" [not started]");
                continue;
            }
            text.append(" [")
                    .append(isRunnable.test(g) ? "runnable" : describeWait(fiber))
                    .append("]:");
            Frames.trimmed(fiber.thread().getStackTrace()).stream()
                    .filter(frame -> MACHINERY.stream().noneMatch(frame.getClassName()::startsWith))
                    .forEach(frame -> text.append("\n\tat ").append(frame));
        }
        int omitted = goroutines.size() - MAX_GOROUTINES;
        if (omitted > 0) text.append("\n\nand ").append(omitted).append(" more");
        return text.toString();
    }

    /** Null unless it waits in one of gosched's own primitives. */
    static @Nullable WaitReason waitReason(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        return fiber == null ? null : Waiter.of(fiber).reason();
    }

    static boolean awaitsJdkLock(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        Object blocker = fiber == null ? null : LockSupport.getBlocker(fiber.thread());
        Class<?> owner = blocker == null ? null : blocker.getClass().getNestHost();
        return owner == ReentrantLock.class || owner == ReentrantReadWriteLock.class;
    }

    private static String describeWait(Fiber fiber) {
        WaitReason reason = Waiter.of(fiber).reason();
        if (reason != null) return reason.toString();
        return fiber.thread().getState() == Thread.State.BLOCKED ? "monitor" : "waiting in the JDK";
    }
}
