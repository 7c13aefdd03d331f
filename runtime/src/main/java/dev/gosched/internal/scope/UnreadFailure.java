package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.LastHook;
import dev.gosched.internal.sched.Director;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A failure that nobody has read yet. It goes to the uncaught-exception handler once nobody can: when its holder
 * has been collected, or the JVM exits and the program's shutdown hooks, which may still read it, have ended.
 */
public final class UnreadFailure implements Runnable {
    private static final Set<UnreadFailure> ALL = ConcurrentHashMap.newKeySet();

    private static volatile boolean exiting;

    static {
        try {
            LastHook.add(UnreadFailure::reportAll);
        } catch (IllegalStateException shuttingDown) {
            exiting = true;
        }
    }

    private final Throwable failure;
    private final @Nullable String goroutine = Uncaught.describeCaller();
    private final Cleaner.Cleanable registration;

    public UnreadFailure(Object holder, Throwable failure) {
        this.failure = failure;
        this.registration = Cleaning.CLEANER.register(holder, this);
        ALL.add(this);
        if (exiting) run();
        Director director = Director.current();
        if (director != null) director.reportAtEnd(holder, this);
    }

    /** A line for each failure that is unread now. One of them may be why a program hangs. */
    public static List<String> describeAll() {
        return ALL.stream()
                .map(unread -> Objects.requireNonNullElse(unread.goroutine, "a task") + ": " + unread.failure)
                .toList();
    }

    public void markRead() {
        if (ALL.remove(this)) registration.clean();
    }

    @Override
    public void run() {
        if (ALL.remove(this)) Uncaught.report(failure, goroutine);
    }

    private static void reportAll() {
        exiting = true;
        ALL.forEach(UnreadFailure::run);
    }
}
