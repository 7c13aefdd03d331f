package dev.gosched.internal.jvm;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** What the JDK's thread dump records of each thread. */
public final class DumpEntries {
    static final Class<?> TYPE = Jdk.type("jdk.internal.vm.ThreadSnapshot");

    private static final MethodHandle CREATE = Jdk.staticMethod(TYPE, "create", TYPE, Thread.class);

    private DumpEntries() {}

    /** Null if the thread has ended. A virtual thread must not switch meanwhile. */
    public static @Nullable Object read(Thread thread) {
        try {
            return CREATE.invokeExact((Object) thread);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
