package dev.gosched.internal.jvm;

import java.lang.invoke.VarHandle;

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

    private static volatile long syscall;

    private ProcessFence() {}

    /** Once true, always true: from then on {@link #run} fences every thread. */
    public static boolean coversAllThreads() {
        return syscall != 0;
    }

    /** Sets the fence up if the system has one. Slow; see {@link Foreign}. */
    public static void link() {
        if (!OsThread.LINUX || MEMBARRIER == 0 || coversAllThreads()) return;
        long function = Foreign.libc("syscall");
        if (membarrier(function, REGISTER_EXPEDITED) && membarrier(function, EXPEDITED)) syscall = function;
    }

    /** Fences the caller, and every other thread if {@link #coversAllThreads}. False if the system refused. */
    public static boolean run() {
        VarHandle.fullFence();
        return !coversAllThreads() || membarrier(syscall, EXPEDITED);
    }

    private static boolean membarrier(long function, long command) {
        return Foreign.call(function, MEMBARRIER, command, 0, 0) == 0;
    }
}
