package dev.gosched.verify;

import dev.gosched.internal.sched.Scheduler;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** What the woven runtime calls in place of the JVM and the OS, which a model checker cannot see into. */
public final class Seams {
    /** The scenario's scheduler, which stands in for the process's own. */
    @SuppressWarnings("NonFinalStaticField")
    public static Scheduler scheduler;

    private Seams() {}

    public static Scheduler shared() {
        return scheduler;
    }

    public static void park() {
        if (Thread.currentThread() instanceof Actor actor) actor.park();
        else LockSupport.park();
    }

    public static void park(Object blocker) {
        park();
    }

    /** An actor's timeout never comes, so it cannot hide a lost wake-up. */
    public static void parkNanos(long nanos) {
        if (Thread.currentThread() instanceof Actor actor) actor.park();
        else LockSupport.parkNanos(nanos);
    }

    public static void unpark(Thread thread) {
        if (thread instanceof Actor actor) actor.unpark();
        else LockSupport.unpark(thread);
    }

    public static boolean isInterrupted(Thread thread) {
        return thread instanceof Actor actor ? actor.cancelled : thread.isInterrupted();
    }

    /** An actor passes for virtual, so that it does not spin before it parks. */
    public static boolean isVirtual(Thread thread) {
        return thread instanceof Actor || thread.isVirtual();
    }

    public static void pause(int attempts) {
        Thread.onSpinWait();
    }

    public static Thread current() {
        return Thread.currentThread();
    }

    /** The probe of the stack is a hidden class, which cannot be instrumented. */
    public static void check() {}

    /** A broken {@code compareAndSet}. */
    public static boolean setBlindly(VarHandle field, Object owner, int expected, int value) {
        field.setVolatile(owner, value);
        return true;
    }
}
