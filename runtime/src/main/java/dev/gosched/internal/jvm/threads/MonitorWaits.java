package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.util.HashSet;
import java.util.Set;

/**
 * Tracks one carrier's virtual threads that are blocked on a monitor or in {@code Object.wait}. The JVM wakes them from
 * a thread of its own, shortly after the monitor is released. A repeatable test has to wait until it has.
 */
public final class MonitorWaits {
    private static final long ON_WAITING_LIST = Jdk.offset(VirtualThreads.TYPE, "onWaitingList");
    private static final int WAIT = VirtualThreads.constant("WAIT");
    private static final int TIMED_WAIT = VirtualThreads.constant("TIMED_WAIT");
    private static final int BLOCKED = VirtualThreads.constant("BLOCKED");
    private static final long INTERRUPTIBLE_WAIT =
            Release.UNMOUNTS_FOR_CLASS_INITIALISATION ? Jdk.offset(VirtualThreads.TYPE, "interruptibleWait") : 0;

    private static final Thread UNBLOCKER = Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("VirtualThread-unblocker"))
            .findAny()
            .orElseThrow(() -> Jdk.lacks("the thread that unblocks virtual threads", null));

    private final Set<Thread> threads = new HashSet<>();

    /** Whether the caller is the JVM's thread that makes these wake-ups. */
    public static boolean callerIsUnblocker() {
        return Thread.currentThread() == UNBLOCKER;
    }

    /**
     * Sets a flag before a thread runs. The JVM clears it only to wait for a class, and reads it only as a wait begins.
     */
    public static void watchForClassWait(Thread thread) {
        if (Release.UNMOUNTS_FOR_CLASS_INITIALISATION) UNSAFE.putBoolean(thread, INTERRUPTIBLE_WAIT, true);
    }

    /** Whether a thread that was watched has left to wait for a class that another thread is initialising. */
    public static boolean leftForClass(Thread thread) {
        return Release.UNMOUNTS_FOR_CLASS_INITIALISATION && !UNSAFE.getBooleanVolatile(thread, INTERRUPTIBLE_WAIT);
    }

    /** Call this when a thread has just left the carrier. */
    public void noteStop(Thread thread) {
        if (awaitsNotify(thread) || state(thread) == BLOCKED) threads.add(thread);
        else threads.remove(thread);
    }

    /** Waits until every thread that the JVM has chosen to unblock has been submitted to its scheduler. */
    public void settle() {
        boolean mayBeInTransit = false;
        for (Thread thread : threads) {
            mayBeInTransit |= !awaitsNotify(thread);
            for (int attempts = 0; UNSAFE.getBooleanVolatile(thread, ON_WAITING_LIST); attempts++) {
                Backoff.pause(attempts);
            }
        }
        // The unblocker takes a thread off the list before it submits it, and has done both when it asks for more.
        for (int attempts = 0; mayBeInTransit && !unblockerRests(); attempts++) Backoff.pause(attempts);
    }

    private static boolean unblockerRests() {
        return UNBLOCKER.getStackTrace()[0].getMethodName().equals("takeVirtualThreadListToUnblock");
    }

    private static boolean awaitsNotify(Thread thread) {
        int state = state(thread);
        return state == WAIT || state == TIMED_WAIT;
    }

    private static int state(Thread thread) {
        return UNSAFE.getIntVolatile(thread, VirtualThreads.STATE);
    }
}
