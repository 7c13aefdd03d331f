package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.Jdk.method;
import static dev.gosched.internal.jvm.Jdk.offset;
import static dev.gosched.internal.jvm.Jdk.staticMethod;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.Executor;
import jdk.internal.vm.Continuation;

/** The private members of {@code VirtualThread}, {@code Thread} and {@code Continuation} that we rely on. */
final class VirtualThreads {
    static final Class<?> TYPE = Jdk.type("java.lang.VirtualThread");

    static final int STARTED = constant("STARTED");
    static final int RUNNING = constant("RUNNING");
    static final int PARKING = constant("PARKING");
    static final int PARKED = constant("PARKED");
    static final int TIMED_PARKING = constant("TIMED_PARKING");
    static final int TIMED_WAITING = constant("TIMED_WAITING");
    static final int UNPARKED = constant("UNPARKED");
    static final int YIELDING = constant("YIELDING");
    static final int YIELDED = constant("YIELDED");
    static final int UNBLOCKED = constant("UNBLOCKED");

    static final long STATE = offset(TYPE, "state");
    static final long PARK_PERMIT = offset(TYPE, "parkPermit");
    static final long BLOCK_PERMIT = offset(TYPE, "blockPermit");
    static final long CARRIER = offset(TYPE, "carrierThread");
    static final long CONTINUATION = offset(TYPE, "cont");
    static final long RUN_CONTINUATION = offset(TYPE, "runContinuation");

    static final long INTERRUPTED = offset(Thread.class, "interrupted");
    static final long INTERRUPT_LOCK = offset(Thread.class, "interruptLock");

    static final long TARGET = offset(Continuation.class, "target");
    static final long STACK = offset(Continuation.class, "tail");
    static final long SCOPED_VALUE_CACHE = offset(Continuation.class, "scopedValueCache");
    private static final Class<?> TARGET_TYPE = Jdk.type("java.lang.VirtualThread$VThreadContinuation$1");
    static final long TARGET_THREAD = offset(TARGET_TYPE, "val$vthread");
    static final long TARGET_TASK = offset(TARGET_TYPE, "val$task");

    static final Class<?> WRAPPER = Jdk.type("java.util.concurrent.ForkJoinTask$AdaptedRunnableAction");
    static final long WRAPPED_TASK = offset(WRAPPER, "runnable");

    static final int NO_INHERITED_LOCALS = 1 << 2;

    static final MethodHandle NEW = Jdk.constructor(TYPE, Executor.class, String.class, int.class, Runnable.class);
    static final MethodHandle MOUNT = method(TYPE, "mount", void.class);
    static final MethodHandle UNMOUNT = method(TYPE, "unmount", void.class);
    static final MethodHandle AFTER_YIELD = method(TYPE, "afterYield", void.class);
    static final MethodHandle AFTER_DONE = method(TYPE, "afterDone", void.class);
    static final MethodHandle CANCEL_TIMEOUT = method(TYPE, "cancelTimeoutTask", void.class);
    static final MethodHandle BEGIN_MOUNT = step(Release.BEGIN_MOUNT);
    static final MethodHandle END_MOUNT = step(Release.END_MOUNT);
    static final MethodHandle BEGIN_UNMOUNT = step(Release.BEGIN_UNMOUNT);
    static final MethodHandle END_UNMOUNT = step(Release.END_UNMOUNT);
    static final MethodHandle SET_CURRENT = method(Thread.class, "setCurrentThread", void.class, Thread.class);
    static final MethodHandle SET_INTERRUPT = method(Thread.class, "setInterrupt", void.class);
    static final MethodHandle CLEAR_INTERRUPT = method(Thread.class, "clearInterrupt", void.class);
    static final MethodHandle ENTER = staticMethod(
            Continuation.class, "enterSpecial", void.class, Continuation.class, boolean.class, boolean.class);
    static final MethodHandle LEAVE = staticMethod(Continuation.class, "doYield", int.class);

    static {
        // Every thread uses this class as it ends. Code compiled before it is loaded would deoptimise at that point.
        Jdk.type("jdk.internal.event.VirtualThreadEndEvent");
        // The JDK retries a submission on a full heap, but only if this class, in an earlier catch clause, is loaded.
        Jdk.type("java.util.concurrent.RejectedExecutionException");
    }

    private VirtualThreads() {}

    private static MethodHandle step(Release.Step step) {
        return method(TYPE, step.method(), void.class, boolean.class);
    }

    static int constant(String name) {
        return UNSAFE.getInt(TYPE, Jdk.staticOffset(TYPE, name));
    }
}
