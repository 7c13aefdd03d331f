package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.BLOCK_PERMIT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.PARKED;
import static dev.gosched.internal.jvm.threads.VirtualThreads.PARK_PERMIT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.STATE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.TYPE;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who holds the JDK's locks. Its management bean tells this of platform threads only. */
public final class HeldLocks {
    private static final int BLOCKED = VirtualThreads.constant("BLOCKED");
    private static final int SUSPENDED = Release.GUARDS_STACK_WALKS ? 0 : VirtualThreads.constant("SUSPENDED");
    private static final long OWNER = Jdk.offset(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");
    private static final MethodHandle UNBLOCK = Jdk.method(TYPE, "unblock", void.class);

    private static final Class<?> SNAPSHOT = Jdk.type("jdk.internal.vm.ThreadSnapshot");
    private static final MethodHandle TAKE = Jdk.staticMethod(SNAPSHOT, "of", SNAPSHOT, Thread.class);
    private static final MethodHandle THREAD_STATE = Jdk.method(SNAPSHOT, "threadState", Thread.State.class);
    private static final MethodHandle FRAMES = Jdk.method(SNAPSHOT, "stackTrace", StackTraceElement[].class);
    private static final MethodHandle BLOCKED_ON = Jdk.method(SNAPSHOT, "blockedOn", Object.class);
    private static final MethodHandle OWNED_AT = Jdk.method(SNAPSHOT, "ownedMonitorsAt", Stream.class, int.class);

    /** The monitors that a thread has entered, and the one that it waits to enter. */
    public record Monitors(List<Object> held, @Nullable Object wanted) {
        static final Monitors UNKNOWN = new Monitors(List.of(), null);
    }

    private HeldLocks() {}

    public static @Nullable Thread ownerOf(AbstractOwnableSynchronizer lock) {
        return (Thread) UNSAFE.getReferenceVolatile(lock, OWNER);
    }

    /**
     * Reads a thread's monitors. A virtual thread must be parked or blocked, or the result is empty. On JDKs that do
     * not guard a stack walk against a mount, it is suspended meanwhile, as for {@code Thread.getStackTrace}.
     */
    public static Monitors monitorsOf(Thread thread) {
        try {
            if (!thread.isVirtual()) return read(thread);
            int state = UNSAFE.getIntVolatile(thread, STATE);
            if (state != PARKED && state != BLOCKED) return Monitors.UNKNOWN;
            if (Release.GUARDS_STACK_WALKS) return read(thread);
            if (!UNSAFE.compareAndSetInt(thread, STATE, state, state | SUSPENDED)) return Monitors.UNKNOWN;
            try {
                return read(thread);
            } finally {
                UNSAFE.putIntVolatile(thread, STATE, state);
                repeatWakeUp(thread, state);
            }
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** The same for a thread in any state. It acquires JVMTI, which keeps a virtual thread from switching meanwhile. */
    public static Monitors monitorsOfAny(Thread thread) {
        try {
            Jvmti.acquire();
            return read(thread);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** A wake-up that came while the thread was suspended only set its permit, so it must be repeated. */
    private static void repeatWakeUp(Thread thread, int state) throws Throwable {
        if (state == BLOCKED) {
            if (UNSAFE.getBooleanVolatile(thread, BLOCK_PERMIT)) UNBLOCK.invokeExact((Object) thread);
        } else if (UNSAFE.getAndSetBoolean(thread, PARK_PERMIT, false)) {
            LockSupport.unpark(thread);
        }
    }

    private static Monitors read(Thread thread) throws Throwable {
        Object snapshot = TAKE.invokeExact((Object) thread);
        if (snapshot == null) return Monitors.UNKNOWN;
        Object frames = FRAMES.invokeExact(snapshot);
        List<Object> held = new ArrayList<>();
        for (int depth = 0; depth < ((Object[]) frames).length; depth++) {
            Object owned = OWNED_AT.invokeExact(snapshot, depth);
            ((Stream<?>) owned).forEach(held::add);
        }
        Object state = THREAD_STATE.invokeExact(snapshot);
        Object wanted = null;
        if (state == Thread.State.BLOCKED) wanted = BLOCKED_ON.invokeExact(snapshot);
        return new Monitors(held, wanted);
    }
}
