package dev.gosched.internal.jvm;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A memory fence that one thread runs on behalf of all, through Linux's {@code membarrier}. Where two threads each store
 * and then load, the one that does so rarely can then pay for both.
 */
public final class ProcessFence {
    private static final long MEMBARRIER = switch (System.getProperty("os.arch")) {
        case "amd64" -> 324;
        case "aarch64" -> 283;
        default -> 0;
    };
    private static final long EXPEDITED = 8;
    private static final long REGISTER_EXPEDITED = 16;

    // What the frequent side needs. The compiler takes a call site's target for a constant, so unlike a flag it
    // leaves no test in the code, and no profile from before the link.
    private static final MethodHandle OWN_FENCE = fence("fullFence");
    private static final MutableCallSite NEEDED = new MutableCallSite(OWN_FENCE);

    private static volatile @Nullable MemorySegment syscall;

    private ProcessFence() {}

    /** Whether {@link #run} fences every thread, so that the frequent side needs no fence of its own. */
    public static boolean coversAllThreads() {
        return NEEDED.getTarget() != OWN_FENCE;
    }

    /** Sets the fence up if the system has one. Slow; see {@link Foreign}. */
    public static void link() {
        if (!OsThread.LINUX || MEMBARRIER == 0 || coversAllThreads()) return;
        MemorySegment function = Foreign.function("syscall");
        if (!membarrier(function, REGISTER_EXPEDITED) || !membarrier(function, EXPEDITED)) return;
        syscall = function;
        // Whoever has just missed that store fenced only itself, so all must see its stores before any stops fencing.
        if (run()) NEEDED.setTarget(fence("acquireFence"));
    }

    /** Fences the caller, and every other thread if {@link #coversAllThreads}. False if the system refused. */
    public static boolean run() {
        VarHandle.fullFence();
        MemorySegment function = syscall;
        if (function == null || membarrier(function, EXPEDITED)) return true;
        // A filter of system calls has been installed since, so every thread goes back to fencing for itself.
        NEEDED.setTarget(OWN_FENCE);
        syscall = null;
        return false;
    }

    private static MethodHandle fence(String name) {
        try {
            return MethodHandles.publicLookup().findStatic(VarHandle.class, name, MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw Jdk.lacks(name, e);
        }
    }

    private static boolean membarrier(MemorySegment function, long command) {
        return Foreign.call(function, MEMBARRIER, command, 0, 0) == 0;
    }
}
