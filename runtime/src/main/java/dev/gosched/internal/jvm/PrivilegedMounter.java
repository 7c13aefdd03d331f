package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.VirtualThreads.CARRIER;
import static dev.gosched.internal.jvm.VirtualThreads.ENTER;
import static dev.gosched.internal.jvm.VirtualThreads.LEAVE;
import static dev.gosched.internal.jvm.VirtualThreads.MOUNT;
import static dev.gosched.internal.jvm.VirtualThreads.NOTIFY_UNMOUNT;
import static dev.gosched.internal.jvm.VirtualThreads.SCOPED_VALUE_CACHE;
import static dev.gosched.internal.jvm.VirtualThreads.SET_CURRENT;
import static dev.gosched.internal.jvm.VirtualThreads.STACK;
import static dev.gosched.internal.jvm.VirtualThreads.UNMOUNT;

import jdk.internal.vm.Continuation;
import jdk.internal.vm.annotation.ChangesCurrentThread;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import org.jspecify.annotations.Nullable;

/**
 * The switch itself. Only {@link Mounter#INSTANCE} may run this code: unless its annotations are obeyed, the compiler
 * takes the current thread for a constant.
 *
 * <p>A thread is mounted the way it last left, because the JDK's own way out ends with code that finishes a JVMTI
 * transition which only the JDK's mount begins.
 */
final class PrivilegedMounter implements Mounter {
    /** The loop is here because the processor mispredicts every return from a frame that was open during a switch. */
    @Override
    @ChangesCurrentThread
    public void run(Carrier carrier) throws Throwable {
        for (VThread handle = next(carrier, null); handle != null; handle = next(carrier, handle)) {
            switchTo(handle, carrier);
        }
    }

    @Override
    @ForceInline
    public boolean leave() {
        try {
            return (int) LEAVE.invokeExact() == 0;
        } catch (Throwable noRoomForTheStack) {
            return false;
        }
    }

    @Override
    @DontInline
    public boolean leaveFromOwnFrame() {
        return leave();
    }

    @DontInline // the scheduler is compiled by itself, like any other code
    private static @Nullable VThread next(Carrier carrier, @Nullable VThread stopped) {
        return carrier.claimNext(stopped);
    }

    @Override
    @ForceInline
    @ChangesCurrentThread
    public void switchTo(VThread handle, Thread carrier) throws Throwable {
        Object thread = handle.thread();
        Continuation continuation = handle.continuation;
        boolean mountedDirectly = handle.leftDirectly();

        LANG.setContinuation(carrier, continuation);
        if (mountedDirectly) {
            UNSAFE.putReferenceRelease(thread, CARRIER, carrier);
            if (handle.thread().isInterrupted()) handle.copyInterruptStatusTo(carrier);
            // C2 drops plain stores that reach an inlined setCurrentThread with no barrier between.
            UNSAFE.storeFence();
            SET_CURRENT.invokeExact((Object) carrier, thread);
        } else {
            MOUNT.invokeExact(thread);
        }
        Object cache = UNSAFE.getReference(continuation, SCOPED_VALUE_CACHE);
        if (cache != null) LANG.setScopedValueCache((Object[]) cache);

        // What Continuation.run does around this call serves nested and shared continuations, at a third of the cost.
        ENTER.invokeExact((Object) continuation, UNSAFE.getReference(continuation, STACK) != null, true);
        UNSAFE.storeFence();

        cache = LANG.scopedValueCache();
        UNSAFE.putReference(continuation, SCOPED_VALUE_CACHE, cache);
        if (cache != null) LANG.setScopedValueCache(null);
        if (handle.leftDirectly()) {
            UNSAFE.storeFence();
            SET_CURRENT.invokeExact((Object) carrier, (Object) carrier);
            UNSAFE.putReferenceRelease(thread, CARRIER, null);
            if (!mountedDirectly) {
                // JVMTI saw the thread arrive, so it must see it go.
                NOTIFY_UNMOUNT.invokeExact(thread, true);
                NOTIFY_UNMOUNT.invokeExact(thread, false);
            }
        } else {
            UNMOUNT.invokeExact(thread);
        }
        LANG.setContinuation(carrier, null);
    }
}
