package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/** The pool that the JDK gives virtual threads to. */
public final class DefaultScheduler {
    private static final String FIELD = "DEFAULT_SCHEDULER";
    private static final Executor STOCK = (Executor) Jdk.staticField(VirtualThreads.TYPE, FIELD);

    private DefaultScheduler() {}

    /** Call this only at start-up. Compiled code and the JDK's management bean keep the pool that they saw first. */
    public static void replaceWith(ForkJoinPool pool) {
        Jdk.replaceStaticField(VirtualThreads.TYPE, FIELD, pool);
    }

    /** Undoes {@link #replaceWith}. This too works only at start-up. */
    public static void restore() {
        Jdk.replaceStaticField(VirtualThreads.TYPE, FIELD, STOCK);
    }

    /** Gives a thread that is being started to the JDK's own pool, for life. */
    public static void decline(Runnable firstTask) {
        Jdk.UNSAFE.putReferenceVolatile(
                VThread.threadOf(firstTask), Jdk.offset(VirtualThreads.TYPE, "scheduler"), STOCK);
        STOCK.execute(firstTask);
    }
}
