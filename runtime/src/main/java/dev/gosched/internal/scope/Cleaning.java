package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.ServiceThreads;
import java.lang.ref.Cleaner;
import org.jspecify.annotations.Nullable;

/** The one cleaner of gosched's. Its thread is a service thread, so it is not taken for one that could end a deadlock. */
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
