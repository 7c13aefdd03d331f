package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import java.lang.invoke.MethodHandle;

/** Passes one thread's scoped values on to another, as {@code StructuredTaskScope} does. */
public final class ScopedValues {
    private static final MethodHandle CURRENT =
            Jdk.staticMethod(ScopedValue.class, "scopedValueBindings", Jdk.type("java.lang.ScopedValue$Snapshot"));
    private static final long BINDINGS = Jdk.offset(Thread.class, "scopedValueBindings");

    private ScopedValues() {}

    /** The caller's bindings, which never change. */
    public static Object capture() {
        try {
            return (Object) CURRENT.invokeExact();
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** Gives what {@link #capture} returned to a thread that has not started. */
    public static void bind(Thread thread, Object bindings) {
        Jdk.UNSAFE.putReference(thread, BINDINGS, bindings);
    }
}
