package dev.gosched.internal.jvm;

import java.util.List;
import jdk.internal.misc.VM;
import org.jspecify.annotations.Nullable;

/**
 * gosched's own platform threads. A failure never ends one. It silently waits for a shortage of memory or threads to
 * pass, and reports any other failure once.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // the last failure is kept to be compared, never to be thrown
public final class ServiceThreads {
    static {
        Jdk.check();
        // Load these now. A catch clause loads its type when it first sees a failure, and the heap may be full by then.
        var _ = List.of(
                Throwable.class,
                Error.class,
                VirtualMachineError.class,
                OutOfMemoryError.class,
                StackOverflowError.class,
                LinkageError.class,
                InterruptedException.class,
                RuntimeException.class,
                VM.class,
                Foreign.class);
        Jdk.UNSAFE.ensureClassInitialized(Backoff.class);
    }

    /** Our threads do not join the group of the thread that starts them, since its owner may interrupt that group. */
    public static final ThreadGroup GROUP = new ThreadGroup(rootGroup(), "gosched");

    private static final long HEADROOM_BYTES = 2 << 20;
    private static final long LINKING_HEADROOM_BYTES = 64 << 20;
    private static final long PAUSE_AFTER_FAILURE_NANOS = 20_000_000;
    // Each refusal is slow, and the JVM prints a warning about it.
    private static final long PAUSE_AFTER_REFUSAL_NANOS = 500_000_000;

    private static volatile long refusedUntil = System.nanoTime();
    private static volatile @Nullable Throwable lastFailure;

    private ServiceThreads() {}

    /** An unstarted daemon thread that inherits nothing from the caller. */
    public static Thread create(String name, Runnable task) {
        Thread thread = new Thread(GROUP, task, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** False for a while after the OS has refused a thread. */
    public static boolean canStart() {
        return System.nanoTime() - refusedUntil >= 0;
    }

    /** False if the OS refuses the thread, which may then be tried again. */
    public static boolean tryStart(Thread thread) {
        if (!canStart()) return false;
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError refused) {
            noteRefusal();
            return false;
        }
    }

    /** Records that the OS has refused a thread. */
    public static void noteRefusal() {
        refusedUntil = System.nanoTime() + PAUSE_AFTER_REFUSAL_NANOS;
    }

    /**
     * Whether the heap has room to initialise a class. One that runs out of memory then stays broken for good. It is
     * false too once the shutdown hooks have ended: the JVM may then be writing a class archive, and crashes if a lambda
     * is linked meanwhile.
     */
    public static boolean mayLoadClasses() {
        return freeHeap() > HEADROOM_BYTES && !VM.isShutdown();
    }

    /** Linking the first native call initialises classes for a tenth of a second, so it needs more room unless it is done. */
    public static boolean mayLink() {
        boolean needsMore = !isHeapSmall() && Jdk.UNSAFE.shouldBeInitialized(Foreign.class);
        return mayLoadClasses() && (!needsMore || freeHeap() > LINKING_HEADROOM_BYTES);
    }

    /** Whether the heap is so small that it may never have that much room. The program can fill it in a moment. */
    public static boolean isHeapSmall() {
        return Runtime.getRuntime().maxMemory() <= 2 * LINKING_HEADROOM_BYTES;
    }

    public static long freeHeap() {
        Runtime heap = Runtime.getRuntime();
        return heap.maxMemory() - heap.totalMemory() + heap.freeMemory();
    }

    /** Reports a failure in a service thread's loop, if it is unexpected, and pauses before the loop continues. */
    public static void survive(Throwable failure) {
        try {
            boolean expected = failure instanceof OutOfMemoryError || isUndeployed();
            Throwable last = lastFailure;
            if (!expected && (last == null || last.getClass() != failure.getClass())) {
                lastFailure = failure;
                GROUP.uncaughtException(Thread.currentThread(), failure);
            }
        } catch (Throwable cannotReport) {
            // The thread must go on all the same.
        }
        Backoff.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
    }

    /** Whether a server has closed the class loader that bundled gosched. Whatever needs a class then fails, in many ways. */
    private static boolean isUndeployed() {
        return !Jdk.isLoadedForGood() && ServiceThreads.class.getResource("ServiceThreads.class") == null;
    }

    /** The failure that was reported last, if any has been since the last call. For tests. */
    public static @Nullable Throwable takeLastFailure() {
        Throwable last = lastFailure;
        lastFailure = null;
        return last;
    }

    private static ThreadGroup rootGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) group = group.getParent();
        return group;
    }
}
