package dev.gosched.internal.jvm;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;

/**
 * A service thread that ends when it is idle, if gosched is bundled in an application: a live thread would keep that
 * application's class loader from being collected. Otherwise it runs for good, since starting it again could fail.
 *
 * <p>Whoever makes work publishes it and then calls {@link #start}. The thread says that it is ending and then looks for work
 * once more. At least one of the two sees the other's first step.
 */
public final class OnDemandThread implements Runnable {
    /** What the thread does. It runs until {@link #tryEnd} is true. */
    public interface Service extends Runnable {
        boolean isIdle();

        /**
         * Drops every reference to our classes from outside, unless work has arrived that needs them. The thread may still find
         * work afterwards, and continue.
         */
        default boolean tryRelease() {
            return true;
        }

        default Thread newThread(String name, Runnable task) {
            return ServiceThreads.create(name, task);
        }
    }

    private static final boolean MAY_END = !Jdk.isLoadedForGood();

    private final String name;
    private final Service service;
    private final AtomicBoolean isRunning = new AtomicBoolean();
    private volatile @Nullable Thread thread;

    public OnDemandThread(String name, Service service) {
        this.name = name;
        this.service = service;
    }

    /** Starts the thread unless it is running. False if there is no thread or no memory to be had now. */
    public boolean start() {
        if (isRunning.get() || !isRunning.compareAndSet(false, true)) return true;
        boolean started = false;
        Continuation.pin(); // the caller may be inside an M's gate
        try {
            Thread next = service.newThread(name, this);
            thread = next;
            started = ServiceThreads.tryStart(next);
        } catch (VirtualMachineError noRoom) {
            // The caller tries again.
        } finally {
            Continuation.unpin();
            if (!started) isRunning.set(false);
        }
        return started;
    }

    public void unpark() {
        LockSupport.unpark(thread);
    }

    /** For the thread: how long it may sleep when it has nothing to do, so that it notices when it can end. */
    public static long longestSleep(long idleTimeout) {
        return MAY_END ? idleTimeout : Long.MAX_VALUE;
    }

    /**
     * Called by the thread when it is idle. If this is true it must return at once, since a successor may be running.
     */
    public boolean tryEnd() {
        if (!MAY_END || !service.isIdle()) return false;
        try {
            if (!service.tryRelease()) return false;
        } catch (Throwable failure) {
            ServiceThreads.survive(failure);
        }
        isRunning.set(false);
        return service.isIdle() || !isRunning.compareAndSet(false, true);
    }

    @Override
    public void run() {
        do {
            try {
                service.run();
                return;
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            }
        } while (!tryEnd());
    }
}
