package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Makes ordinary virtual threads for a scheduler other than the JDK's. */
public final class PlainThreads {
    private PlainThreads() {}

    /** An unstarted thread that inherits nothing from the caller. With no scheduler given, the JDK chooses. */
    public static Thread create(@Nullable Executor scheduler, Runnable task) {
        try {
            Object created = VirtualThreads.NEW.invokeExact(
                    (Object) scheduler, (Object) null, VirtualThreads.NO_INHERITED_LOCALS, (Object) task);
            return (Thread) created;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
