package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.BEGIN_MOUNT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.BEGIN_UNMOUNT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.CARRIER;
import static dev.gosched.internal.jvm.threads.VirtualThreads.END_MOUNT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.END_UNMOUNT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.ENTER;
import static dev.gosched.internal.jvm.threads.VirtualThreads.LEAVE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.MOUNT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.SCOPED_VALUE_CACHE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.SET_CURRENT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.SET_INTERRUPT;
import static dev.gosched.internal.jvm.threads.VirtualThreads.STACK;
import static dev.gosched.internal.jvm.threads.VirtualThreads.UNMOUNT;

import dev.gosched.internal.jvm.release.Release;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.annotation.ChangesCurrentThread;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import org.jspecify.annotations.Nullable;

/**
 * The switch itself. Only {@link Mounter#INSTANCE} may run this code, because the JVM obeys the annotations only in
 * that copy. Without them, the compiler treats the current thread as a constant.
 *
 * <p>A direct switch tells the JVM of the same four steps as the JDK's, in the same order: a mount begins on the
 * carrier and ends on the virtual thread, and an unmount begins on the virtual thread and ends on the carrier. Each
 * step is a few instructions until something acquires JVMTI. docs/design.md says what goes wrong if one is left out.
 */
final class PrivilegedMounter implements Mounter {
    /**
     * The loop is in this frame because the CPU mispredicts every return from a frame that was open during a switch.
     */
    @Override
    @ChangesCurrentThread
    public void run(Carrier carrier) throws Throwable {
        for (VThread handle = next(carrier, null); handle != null; handle = next(carrier, handle)) {
            switchTo(handle, carrier);
        }
    }

    @Override
    @ForceInline
    public boolean leave(Object thread) throws Throwable {
        BEGIN_UNMOUNT.invokeExact(thread, Release.BEGIN_UNMOUNT.argument());
        boolean left;
        try {
            left = (int) LEAVE.invokeExact() == 0;
        } catch (VirtualMachineError noRoomForTheStack) {
            left = false;
        }
        UNSAFE.storeFence();
        END_MOUNT.invokeExact(thread, Release.END_MOUNT.argument());
        return left;
    }

    @Override
    @DontInline
    public boolean leaveFromOwnFrame(Object thread) throws Throwable {
        return leave(thread);
    }

    @DontInline // keeps the scheduler's code out of this specially annotated method
    private static @Nullable VThread next(Carrier carrier, @Nullable VThread stopped) {
        return carrier.claimNext(stopped);
    }

    @Override
    @ForceInline
    @ChangesCurrentThread
    public void switchTo(VThread handle, Thread carrier) throws Throwable {
        Object thread = handle.thread();
        DumpHold.beforeMount(handle.thread());
        boolean direct = Transitions.areAdvised() ? Transitions.mustNotBlock() : handle.switchesDirectly();
        if (direct) {
            mountAndRun(handle, carrier);
        } else {
            MOUNT.invokeExact(thread);
            handle.continuation.run();
        }
        if (direct || Transitions.mustNotBlock()) {
            unmountWithNoLock(handle, carrier);
        } else {
            UNMOUNT.invokeExact(thread);
        }
    }

    @ForceInline
    @ChangesCurrentThread
    private static void mountAndRun(VThread handle, Thread carrier) throws Throwable {
        Object thread = handle.thread();
        Continuation continuation = handle.continuation;
        BEGIN_MOUNT.invokeExact(thread, Release.BEGIN_MOUNT.argument());
        UNSAFE.loadFence(); // pairs with the end of a stack walk that held the mount back
        LANG.setContinuation(carrier, continuation);
        UNSAFE.putReferenceRelease(thread, CARRIER, carrier);
        if (handle.thread().isInterrupted()) SET_INTERRUPT.invokeExact((Object) carrier);
        // C2 drops plain stores that reach an inlined setCurrentThread with no barrier between.
        UNSAFE.storeFence();
        SET_CURRENT.invokeExact((Object) carrier, thread);
        Object cache = UNSAFE.getReference(continuation, SCOPED_VALUE_CACHE);
        if (cache != null) LANG.setScopedValueCache((Object[]) cache);

        // The rest of Continuation.run serves nested and shared continuations, and would add a third to the cost.
        ENTER.invokeExact((Object) continuation, UNSAFE.getReference(continuation, STACK) != null, true);

        UNSAFE.storeFence();
        cache = LANG.scopedValueCache();
        UNSAFE.putReference(continuation, SCOPED_VALUE_CACHE, cache);
        if (cache != null) LANG.setScopedValueCache(null);
        LANG.setContinuation(carrier, null);
    }

    /**
     * Unmounts without the thread's interrupt lock, which the JDK would take, and corrects the interrupt status
     * afterwards.
     */
    @ForceInline
    @ChangesCurrentThread
    private static void unmountWithNoLock(VThread handle, Thread carrier) throws Throwable {
        Object thread = handle.thread();
        UNSAFE.storeFence();
        SET_CURRENT.invokeExact((Object) carrier, (Object) carrier);
        UNSAFE.putReferenceRelease(thread, CARRIER, null);
        UNSAFE.storeFence(); // a stack walk may begin as soon as the unmount has ended
        END_UNMOUNT.invokeExact(thread, Release.END_UNMOUNT.argument());
        if (handle.leftDirectly()) return; // publishing that stop has a fence anyway
        UNSAFE.fullFence();
        handle.takeInterruptFrom(carrier);
    }
}
