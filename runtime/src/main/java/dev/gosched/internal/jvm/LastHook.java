package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.LANG;

import org.jspecify.annotations.Nullable;

/** Runs code as the JVM exits, after all of the program's shutdown hooks have ended. It is not thread-safe. */
public final class LastHook {
    // The JDK runs ten slots in order, and uses the first three itself. The program's hooks are all in the second.
    private static final int FIRST_FREE_SLOT = 3;
    private static final int LAST_SLOT = 9;
    private static final int NO_SLOT = -1;

    private final Runnable code;
    private int slot = NO_SLOT;
    private @Nullable Thread ordinaryHook;

    public LastHook(Runnable code) {
        this.code = code;
    }

    /** Does nothing if it is added already. Throws {@link IllegalStateException} if it is too late. */
    public void add() {
        if (slot != NO_SLOT || ordinaryHook != null) return;
        for (int tried = LAST_SLOT; tried >= FIRST_FREE_SLOT; tried--) {
            try {
                LANG.registerShutdownHook(tried, true, code);
                slot = tried;
                return;
            } catch (InternalError taken) {
                // Another copy of gosched, in another class loader, has this slot.
            }
        }
        Thread hook = ServiceThreads.create("gosched-exit", code);
        Runtime.getRuntime().addShutdownHook(hook);
        ordinaryHook = hook;
    }

    /** Does nothing unless it is added. It may throw {@link IllegalStateException} if the JVM is exiting. */
    public void remove() {
        if (ordinaryHook != null) Runtime.getRuntime().removeShutdownHook(ordinaryHook);
        ordinaryHook = null;
        if (slot == NO_SLOT) return;
        Class<?> shutdown = Jdk.type("java.lang.Shutdown");
        synchronized (Jdk.staticField(shutdown, "lock")) {
            ((@Nullable Runnable[]) Jdk.staticField(shutdown, "hooks"))[slot] = null;
        }
        slot = NO_SLOT;
    }
}
