package dev.gosched.testkit.internal.run;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The platform threads of a trial. None gets an OS thread: a virtual thread stands in for it and calls its {@code run}
 * method. The program and {@code java.util.concurrent} are told that the platform thread is the current one, and what they
 * do to it, such as joining or unparking, is done to its stand-in.
 */
final class StandIns {
    // The status that JVMTI defines for a thread that has ended.
    private static final int TERMINATED = 2;

    private static final MethodHandle EXIT;
    private static final VarHandle SCOPED_VALUES;
    private static final VarHandle HOLDER;
    private static final VarHandle STATUS;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
            Class<?> holder = Class.forName("java.lang.Thread$FieldHolder");
            EXIT = lookup.findVirtual(Thread.class, "exit", MethodType.methodType(void.class));
            SCOPED_VALUES = lookup.findVarHandle(Thread.class, "scopedValueBindings", Object.class);
            HOLDER = lookup.findVarHandle(Thread.class, "holder", holder);
            STATUS = lookup.findVarHandle(holder, "threadStatus", int.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the test kit cannot run this JDK's platform threads", e);
        }
    }

    private final IdentityHashMap<Thread, Thread> standIns = new IdentityHashMap<>(4);
    private final IdentityHashMap<Thread, Thread> unclaimed = new IdentityHashMap<>(4);

    /** Whether a thread serves the whole JVM, as a cleaner does, and so must outlive the trial that happens to start it. */
    static boolean isService(Thread thread) {
        return Stage.isRuntimeThread(thread) || thread.getClass().getName().startsWith("jdk.internal.");
    }

    void start(Thread platform, Unwinding unwinding) {
        if (standIns.containsKey(platform)) throw new IllegalThreadStateException("already started");
        Thread standIn = Thread.ofVirtual()
                .name(platform.getName())
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> run(platform, unwinding));
        standIn.setContextClassLoader(platform.getContextClassLoader());
        SCOPED_VALUES.set(standIn, SCOPED_VALUES.get(platform));
        if (platform.isInterrupted()) standIn.interrupt();
        standIns.put(platform, standIn);
        unclaimed.put(standIn, platform);
        standIn.start();
    }

    @SuppressWarnings("DoNotCall")
    private static void run(Thread platform, Unwinding unwinding) {
        try {
            if (!unwinding.hasBegun()) platform.run();
        } catch (Throwable failure) {
            if (!unwinding.hasBegun()) platform.getUncaughtExceptionHandler().uncaughtException(platform, failure);
        } finally {
            end(platform);
        }
    }

    /** Does what the JVM does when a thread ends, so that its executor or scope sees it end. */
    private static void end(Thread platform) {
        try {
            EXIT.invokeExact(platform);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot end " + platform, e);
        }
        STATUS.setVolatile(HOLDER.get(platform), TERMINATED);
    }

    /** The stand-in for a thread, or the thread itself if it has none. */
    Thread of(Thread thread) {
        return standIns.getOrDefault(thread, thread);
    }

    /** The platform thread for which a new actor's thread stands in, if any. */
    @Nullable
    Thread claim(@Nullable Thread standIn) {
        return unclaimed.remove(standIn);
    }
}
