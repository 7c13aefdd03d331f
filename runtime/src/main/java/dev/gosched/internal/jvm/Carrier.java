package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.lang.invoke.MethodHandle;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import jdk.internal.vm.Continuation;

/** A daemon platform thread that carries virtual threads, and what any code can ask of the OS thread beneath it. */
public abstract class Carrier extends ForkJoinWorkerThread {
    private static final MethodHandle OS_YIELD = Jdk.staticMethod(Thread.class, "yield0", void.class);
    private static final long WORK_QUEUE = Jdk.offset(ForkJoinWorkerThread.class, "workQueue");
    private static final long QUEUE_TOP = Jdk.offset(Jdk.type("java.util.concurrent.ForkJoinPool$WorkQueue"), "top");

    // Not the group of whichever thread happens to start a carrier, which its owner may interrupt.
    static final ThreadGroup GROUP = new ThreadGroup(rootGroup(), "gosched");

    private static final int SPINS = 32;
    private static final int YIELDS = 64;
    private static final long NAP_NANOS = 50_000;

    @SuppressWarnings("this-escape")
    protected Carrier(ForkJoinPool pool, String name) {
        super(GROUP, pool, false);
        setName(name);
        // SynchronousQueue and Exchanger spin for their partner unless the carrier seems to have queued work. Here the
        // partner is usually next in line on this very carrier, so it always seems to.
        UNSAFE.putInt(UNSAFE.getReference(this, WORK_QUEUE), QUEUE_TOP, 1);
    }

    /** The platform thread that runs the caller. Ask again after anything that can unmount a virtual thread. */
    public static Thread current() {
        return LANG.currentCarrierThread();
    }

    /** An unstarted daemon thread that inherits nothing from the caller. */
    public static Thread newServiceThread(String name, Runnable task) {
        Thread thread = new Thread(GROUP, task, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** Waits a moment for another thread, longer as the attempts mount, and never unmounts a virtual thread. */
    public static void backOff(int attempts) {
        if (attempts < SPINS) {
            Thread.onSpinWait();
        } else if (attempts < SPINS + YIELDS) {
            try {
                OS_YIELD.invokeExact();
            } catch (Throwable e) {
                throw Jdk.unchecked(e);
            }
        } else {
            UNSAFE.park(false, NAP_NANOS);
        }
    }

    /** Keeps the calling virtual thread, if any, from unmounting until {@link #unpin}. Calls nest. */
    public static void pin() {
        Continuation.pin();
    }

    public static void unpin() {
        Continuation.unpin();
    }

    private static ThreadGroup rootGroup() {
        ThreadGroup group = current().getThreadGroup();
        while (group.getParent() != null) group = group.getParent();
        return group;
    }
}
