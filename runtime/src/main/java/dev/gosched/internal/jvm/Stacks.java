package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Looks at the stack of a virtual thread without disturbing its place in the queues. */
public final class Stacks {
    private static final MethodHandle CAPTURE = Jdk.method(Thread.class, "getStackTrace0", Object.class);
    private static final MethodHandle FINISH =
            Jdk.staticMethod(StackTraceElement.class, "of", StackTraceElement[].class, StackTraceElement[].class);

    private Stacks() {}

    public static boolean isMounted(Thread thread) {
        return UNSAFE.getReferenceVolatile(thread, VirtualThreads.CARRIER) != null;
    }

    /** Null if it is on no carrier, where {@code Thread.getStackTrace} would queue it a second time. */
    public static StackTraceElement @Nullable [] ifMounted(Thread thread) {
        try {
            Object frames = CAPTURE.invokeExact((Object) thread);
            if (frames == null || ((Object[]) frames).length == 0) return null;
            Object finished = FINISH.invokeExact(frames);
            return (StackTraceElement[]) finished;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
