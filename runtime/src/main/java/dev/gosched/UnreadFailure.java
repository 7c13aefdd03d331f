package dev.gosched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.sched.Scope;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The failure of a task that nobody has read yet. It goes to the uncaught-exception handler once nobody can: when the task
 * has been collected, or the JVM exits.
 */
final class UnreadFailure implements Runnable {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final Set<UnreadFailure> ALL = ConcurrentHashMap.newKeySet();

    private static volatile boolean exiting;

    static {
        try {
            Runtime.getRuntime()
                    .addShutdownHook(Carrier.newServiceThread("gosched-failures", UnreadFailure::reportAll));
        } catch (IllegalStateException shuttingDown) {
            exiting = true;
        }
    }

    private final Throwable failure;
    private final Cleaner.Cleanable registration;

    UnreadFailure(Object task, Throwable failure) {
        this.failure = failure;
        this.registration = CLEANER.register(task, this);
        ALL.add(this);
        if (exiting) run();
    }

    void markRead() {
        if (ALL.remove(this)) registration.clean();
    }

    @Override
    public void run() {
        if (ALL.remove(this)) Scope.reportUncaught(failure);
    }

    private static void reportAll() {
        exiting = true;
        ALL.forEach(UnreadFailure::run);
    }
}
