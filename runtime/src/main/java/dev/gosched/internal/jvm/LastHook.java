package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.LANG;

/** Runs code as the JVM exits, after every hook of the program's has ended. */
public final class LastHook {
    // The JDK runs ten slots in order, and uses the first three itself. The program's hooks are all in the second.
    private static final int FIRST_FREE_SLOT = 3;
    private static final int LAST_SLOT = 9;

    private LastHook() {}

    /** Adds a hook, or throws {@link IllegalStateException} if it is too late. */
    public static void add(Runnable hook) {
        for (int slot = LAST_SLOT; slot >= FIRST_FREE_SLOT; slot--) {
            try {
                LANG.registerShutdownHook(slot, true, hook);
                return;
            } catch (InternalError taken) {
                // Another copy of gosched, in another class loader, has this slot.
            }
        }
        Runtime.getRuntime().addShutdownHook(ServiceThreads.create("gosched-exit", hook));
    }
}
