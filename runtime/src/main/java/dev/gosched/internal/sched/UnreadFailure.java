package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A failure that nobody has read yet. It goes to the uncaught-exception handler once nobody can: when its holder
 * has been collected, or the JVM exits.
 */
public final class UnreadFailure implements Runnable {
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

    public UnreadFailure(Object holder, Throwable failure) {
        this.failure = failure;
        this.registration = CLEANER.register(holder, this);
        ALL.add(this);
        if (exiting) run();
        Director director = Director.current();
        if (director != null) director.reportAtEnd(holder, this);
    }

    public void markRead() {
        if (ALL.remove(this)) registration.clean();
    }

    @Override
    public void run() {
        if (ALL.remove(this)) Uncaught.report(failure);
    }

    private static void reportAll() {
        exiting = true;
        ALL.forEach(UnreadFailure::run);
    }
}
