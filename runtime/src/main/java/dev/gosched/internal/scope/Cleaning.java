package dev.gosched.internal.scope;

import dev.gosched.internal.jvm.ServiceThreads;
import java.lang.ref.Cleaner;

/** The one cleaner of gosched's. Its thread is a service thread, so it is not taken for one that could end a deadlock. */
public final class Cleaning {
    public static final Cleaner CLEANER = Cleaner.create(task -> ServiceThreads.create("gosched-cleaner", task));

    private Cleaning() {}
}
