package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.ServiceThreads;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;

/** A daemon platform thread that runs virtual threads. The static methods act on the caller's carrier. */
public abstract class Carrier extends ForkJoinWorkerThread {
    private static final long WORK_QUEUE = Jdk.offset(ForkJoinWorkerThread.class, "workQueue");
    private static final long QUEUE_TOP = Jdk.offset(Jdk.type("java.util.concurrent.ForkJoinPool$WorkQueue"), "top");

    @SuppressWarnings("this-escape")
    protected Carrier(ForkJoinPool pool, String name) {
        super(ServiceThreads.GROUP, pool, false);
        setName(name);
        // SynchronousQueue and Exchanger spin for their partner unless the carrier seems to have queued work. Here the
        // partner is usually queued on this same carrier, so we make it always seem to have work.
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

    /** Keeps the calling virtual thread, if any, from unmounting until {@link #unpin}. Calls nest. */
    public static void pin() {
        Continuation.pin();
    }

    public static void unpin() {
        Continuation.unpin();
    }
}
