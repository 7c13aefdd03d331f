package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tells the switch when it must take special care over a mount or an unmount. HotSpot calls each of those a
 * <em>transition</em>, and suspending or resuming any thread waits for every transition in progress.
 */
public final class Transitions {
    private static final long TIMES_REDEFINED = Jdk.offset(Class.class, "classRedefinedCount");

    private static final AtomicInteger SUSPENDED_THREADS = new AtomicInteger();

    private Transitions() {}

    /**
     * Whether a Java agent has changed {@code VirtualThread}. It may have added code to {@code mount} and {@code unmount},
     * which must see every switch and may take any lock. A change to a superclass is counted in the subclass too.
     */
    public static boolean areAdvised() {
        return Jdk.UNSAFE.getInt(VirtualThreads.TYPE, TIMES_REDEFINED)
                > Jdk.UNSAFE.getInt(Thread.class, TIMES_REDEFINED);
    }

    /**
     * Whether a transition must not wait for a lock, because a thread that we suspended may hold it and could then never
     * be resumed. No suspension can begin during a transition, so an answer of false holds until that ends.
     */
    static boolean mustNotBlock() {
        return SUSPENDED_THREADS.get() > 0;
    }

    /** Counts a thread from before it is suspended until after it is resumed. */
    static void countSuspended(int change) {
        SUSPENDED_THREADS.addAndGet(change);
    }
}
