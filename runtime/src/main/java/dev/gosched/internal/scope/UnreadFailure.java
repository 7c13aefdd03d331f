package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.LastHook;
import dev.gosched.internal.sched.Director;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A failure that nobody has read yet. It goes to the uncaught-exception handler once it can no longer be read: when its
 * holder has been collected, or when the JVM exits and the program's shutdown hooks have ended.
 */
public final class UnreadFailure implements Runnable {
    private static final Set<UnreadFailure> ALL = ConcurrentHashMap.newKeySet();

    private static volatile boolean exiting;

    private static final LastHook HOOK = new LastHook(UnreadFailure::reportAll);

    static {
        updateHook();
    }

    private final Throwable failure;
    private final @Nullable String goroutine = Uncaught.describeCaller();
    private final Cleaner.Cleanable registration;

    public UnreadFailure(Object holder, Throwable failure) {
        this.failure = failure;
        this.registration = Cleaning.register(holder, this);
        ALL.add(this);
        if (!Jdk.isLoadedForGood()) updateHook();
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
        if (remove()) registration.clean();
    }

    @Override
    public void run() {
        if (remove()) Uncaught.report(failure, goroutine);
    }

    private boolean remove() {
        boolean removed = ALL.remove(this);
        if (removed && !Jdk.isLoadedForGood()) updateHook();
        return removed;
    }

    /** The hook keeps our class loader reachable, so a bundled copy has it only while there is something to report. */
    private static synchronized void updateHook() {
        try {
            if (Jdk.isLoadedForGood() || !ALL.isEmpty()) HOOK.add();
            else HOOK.remove();
        } catch (IllegalStateException shuttingDown) {
            exiting = true;
        }
    }

    private static void reportAll() {
        exiting = true;
        ALL.forEach(UnreadFailure::run);
    }
}
