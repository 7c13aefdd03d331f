package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Looks at the stack of a virtual thread without disturbing its place in the queues. */
public final class Stacks {
    private static final MethodHandle CAPTURE = Jdk.method(Thread.class, "getStackTrace0", Release.RAW_STACK_TRACE);
    private static final MethodHandle FINISH = Jdk.staticMethod(
            StackTraceElement.class, Release.FINISH_STACK_TRACE, StackTraceElement[].class, StackTraceElement[].class);

    private Stacks() {}

    public static boolean isMounted(Thread thread) {
        return UNSAFE.getReferenceVolatile(thread, VirtualThreads.CARRIER) != null;
    }

    /** Returns when the platform thread has reached a safepoint poll, or at once if it is blocked. No other thread waits. */
    public static void awaitPoll(Thread platformThread) {
        var _ = capture(platformThread);
    }

    /** Null if it is on no carrier, where {@code Thread.getStackTrace} may queue it a second time. */
    public static StackTraceElement @Nullable [] ifMounted(Thread thread) {
        try {
            Object frames = capture(thread);
            if (frames == null || ((Object[]) frames).length == 0 || !isMounted(thread)) return null;
            Object finished = FINISH.invokeExact(frames);
            return (StackTraceElement[]) finished;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    private static @Nullable Object capture(Thread thread) {
        try {
            return CAPTURE.invokeExact((Object) thread);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
