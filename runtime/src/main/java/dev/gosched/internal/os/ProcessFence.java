package dev.gosched.internal.os;

import dev.gosched.internal.jvm.Jdk;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;

/**
 * A memory fence that one thread runs on behalf of all. Where two threads each store and then load, both need a fence.
 * With this one, the thread that does so rarely pays for both, and the frequent one needs none.
 */
public final class ProcessFence {

    // NEEDED holds the fence that the frequent side needs. The compiler treats a call site's target as a constant, so
    // unlike a flag it leaves no test in the code, and no profile from before the link.
    private static final MethodHandle OWN_FENCE = fence("fullFence");
    private static final MutableCallSite NEEDED = new MutableCallSite(OWN_FENCE);

    private static volatile boolean linked;

    private ProcessFence() {}

    /** Whether {@link #run} fences every thread, so that the frequent side needs no fence of its own. */
    public static boolean coversAllThreads() {
        return NEEDED.getTarget() != OWN_FENCE;
    }

    /** Sets the fence up if the system has one. That takes a tenth of a second. */
    public static void link() {
        if (coversAllThreads() || !Os.CURRENT.linkProcessFence()) return;
        linked = true;
        // A thread that has just read linked as false fenced only itself. Fence all once, before any stops fencing.
        if (run()) NEEDED.setTarget(fence("acquireFence"));
    }

    /** Fences the caller, and every other thread if {@link #coversAllThreads}. False if the system refused. */
    public static boolean run() {
        VarHandle.fullFence();
        if (!linked || Os.CURRENT.fenceAllThreads()) return true;
        // A filter of system calls has been installed since, so every thread goes back to fencing for itself.
        NEEDED.setTarget(OWN_FENCE);
        linked = false;
        return false;
    }

    private static MethodHandle fence(String name) {
        try {
            return MethodHandles.publicLookup().findStatic(VarHandle.class, name, MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw Jdk.lacks(name, e);
        }
    }
}
