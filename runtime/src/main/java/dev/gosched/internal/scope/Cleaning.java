package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.ServiceThreads;
import java.lang.ref.Cleaner;
import org.jspecify.annotations.Nullable;

/** gosched's only cleaner. It runs on a service thread, which deadlock detection knows cannot wake the program. */
public final class Cleaning {
    private static volatile @Nullable Cleaner cleaner;

    private Cleaning() {}

    /** Two callers may each make a cleaner. The thread of the one that is dropped ends as after {@link #retire}. */
    public static Cleaner.Cleanable register(Object watched, Runnable action) {
        Cleaner current = cleaner;
        if (current == null) cleaner = current = Cleaner.create(task -> ServiceThreads.create("gosched-cleaner", task));
        return current.register(watched, action);
    }

    /** Lets the thread end, after a collection, once it has run every action that it has. */
    public static void retire() {
        cleaner = null;
    }
}
