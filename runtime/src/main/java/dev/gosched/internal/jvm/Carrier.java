package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.lang.invoke.MethodHandle;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;

/** A daemon platform thread that carries virtual threads, and what any code can ask of the OS thread beneath it. */
public abstract class Carrier extends ForkJoinWorkerThread {
    private static final MethodHandle OS_YIELD = Jdk.staticMethod(Thread.class, "yield0", void.class);
    private static final long WORK_QUEUE = Jdk.offset(ForkJoinWorkerThread.class, "workQueue");
    private static final long QUEUE_TOP = Jdk.offset(Jdk.type("java.util.concurrent.ForkJoinPool$WorkQueue"), "top");

    // Not the group of whichever thread happens to start a carrier, which its owner may interrupt.
    static final ThreadGroup GROUP = new ThreadGroup(rootGroup(), "gosched");

    // Each spin is twice as long as the last, so that under contention one core gets through a run of work undisturbed.
    private static final int SPINS = 8;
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

    /**
     * Picks the virtual thread to run next and {@linkplain VThread#claim claims} it, or returns null.
     *
     * @param stopped the one that has just left, whose stop must be published
     */
    protected abstract @Nullable VThread claimNext(@Nullable VThread stopped);

    /** Runs virtual threads until {@link #claimNext} finds none. */
    protected final void carry() {
        try {
            Mounter.INSTANCE.run(this);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** Runs one claimed virtual thread until it leaves. */
    protected final void carry(VThread thread) {
        try {
            Mounter.INSTANCE.switchTo(thread, this);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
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

    /** Waits a moment for another thread, longer as the attempts mount. It never fails or unmounts a virtual thread. */
    public static void backOff(int attempts) {
        if (attempts < SPINS) {
            for (int pauses = 2 << attempts; pauses > 0; pauses--) Thread.onSpinWait();
        } else if (attempts < SPINS + YIELDS) {
            try {
                OS_YIELD.invokeExact();
            } catch (Throwable noMemoryToLinkTheCall) {
                parkNanos(NAP_NANOS);
            }
        } else {
            parkNanos(NAP_NANOS);
        }
    }

    /** Parks the OS thread under the caller, until {@code LockSupport.unpark} of that platform thread or the timeout. */
    public static void parkNanos(long nanos) {
        UNSAFE.park(false, nanos);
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
