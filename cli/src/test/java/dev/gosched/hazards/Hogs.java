package dev.gosched.hazards;

import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** More threads than there are Ps, which compute until they are stopped. */
final class Hogs {
    private final int count = Go.maxProcs() + 2;
    private final AtomicInteger begun = new AtomicInteger();
    private final Crew crew = new Crew();
    private volatile boolean isStopped;

    Hogs start() {
        crew.start(count, () -> {
            begun.incrementAndGet();
            while (!isStopped) Thread.onSpinWait();
        });
        return this;
    }

    /** That takes preemptions, of either kind. */
    boolean haveAllBegun() {
        return begun.get() == count;
    }

    Hogs awaitFrozen() {
        Watchdog.await("a hog to be frozen", () -> haveAllBegun() && isAnyThreadSuspended());
        return this;
    }

    /** Takes the JVM's word for it, and not the runtime's. */
    private static boolean isAnyThreadSuspended() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
                .anyMatch(thread -> thread != null && thread.isSuspended());
    }

    void stop() {
        isStopped = true;
        crew.await();
    }
}
