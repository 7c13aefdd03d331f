package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;

/**
 * Recognises the JDK's helper threads when they have nothing to do: socket pollers, and the workers and the timer
 * thread of a {@code ForkJoinPool}. Only another thread can give such a thread work.
 */
public final class IdleHelpers {
    private static final Class<?> DELAY_SCHEDULER = Jdk.uninitialisedType("java.util.concurrent.DelayScheduler");
    private static final Class<?> POLLER = Jdk.uninitialisedType("sun.nio.ch.Poller");
    private static final Set<String> POLLER_NAMES = Set.of("MasterPoller", "Read-Poller", "Write-Poller");

    private IdleHelpers() {}

    /** Whether the thread is idle at this moment. To know that it stayed idle, also compare its CPU time. */
    public static boolean isIdle(Thread thread) {
        if (thread instanceof ForkJoinWorkerThread worker) {
            return worker.getPool().isQuiescent() && LockSupport.getBlocker(worker) == worker.getPool();
        }
        if (thread.getClass() == DELAY_SCHEDULER) return hasNoTimer(thread);
        return POLLER_NAMES.contains(thread.getName()) && watchesNoSocket() && isPolling(thread);
    }

    /**
     * With a timer pending, it would be in a timed wait. It also runs tasks, so check that it is parked in its own
     * loop.
     */
    private static boolean hasNoTimer(Thread thread) {
        if (field(thread, DELAY_SCHEDULER, "pending") != null || thread.getState() != Thread.State.WAITING)
            return false;
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 1 && stack[1].getClassName().equals(DELAY_SCHEDULER.getName());
    }

    private static boolean isPolling(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 2
                && stack[0].isNativeMethod()
                && stack[2].getClassName().equals(POLLER.getName())
                && stack[2].getMethodName().equals("pollerLoop");
    }

    /** The master poller also watches the other pollers, which are then virtual threads. */
    private static boolean watchesNoSocket() {
        if (UNSAFE.shouldBeInitialized(POLLER)) return false;
        for (String kind : List.of("readPollers", "writePollers")) {
            List<?> pollers = (List<?>) ask(kind, List.class);
            if (!pollers.stream().allMatch(poller -> waitersOf(poller).isEmpty())) return false;
        }
        Object master = ask("masterPoller", POLLER);
        return master == null
                || waitersOf(master).values().stream()
                        .allMatch(waiter -> ((Thread) waiter).getName().startsWith("SubPoller-"));
    }

    private static Object ask(String getter, Class<?> type) {
        try {
            return Jdk.staticMethod(POLLER, getter, type).invokeExact();
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    private static Map<?, ?> waitersOf(Object poller) {
        return (Map<?, ?>) field(poller, POLLER, "map");
    }

    private static Object field(Object owner, Class<?> type, String name) {
        return UNSAFE.getReferenceVolatile(owner, Jdk.offset(type, name));
    }
}
