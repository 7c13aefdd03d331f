package dev.gosched.internal.wait;

import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** How an interrupt ends a wait, and how to recognise that afterwards. */
public final class Interrupts {
    // Bounds the walk, since causes and suppressed failures can form a cycle.
    private static final int MAX_DEPTH = 64;

    private Interrupts() {}

    /** The exception for a blocked operation that was interrupted. The interrupt status stays set. */
    public static CancellationException during(WaitReason reason) {
        return new CancellationException("interrupted in " + reason);
    }

    /**
     * Whether a failure only reports an interrupt, directly or through its cause, and so can be dropped. The answer is
     * false if a real failure is suppressed in it, such as one from closing a resource.
     */
    public static boolean caused(Throwable failure) {
        return caused(failure, MAX_DEPTH);
    }

    private static boolean caused(@Nullable Throwable failure, int depth) {
        if (failure == null || depth == 0) return false;
        for (Throwable suppressed : failure.getSuppressed()) {
            if (!caused(suppressed, depth - 1)) return false;
        }
        return reportsInterrupt(failure) || reportsClosing(failure) || caused(failure.getCause(), depth - 1);
    }

    /**
     * Whether the calling thread's work failed because the thread or its context was cancelled. Such a failure says nothing
     * about the work, so it must not be passed to others who wait for the same result.
     */
    public static boolean cutShort(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++, cause = cause.getCause()) {
            if (reportsInterrupt(cause)) return true;
        }
        return Thread.currentThread().isInterrupted();
    }

    /**
     * An interrupt closes the socket or channel that its thread waits on. Its other users then get these exceptions.
     */
    private static boolean reportsClosing(Throwable failure) {
        return failure instanceof ClosedChannelException
                || (failure instanceof SocketException
                        && ("Socket closed".equals(failure.getMessage())
                                || "Socket is closed".equals(failure.getMessage())));
    }

    private static boolean reportsInterrupt(Throwable failure) {
        return failure instanceof CancellationException
                || failure instanceof InterruptedException
                || failure instanceof ClosedByInterruptException
                || failure instanceof FileLockInterruptionException
                || (failure instanceof InterruptedIOException && !(failure instanceof SocketTimeoutException))
                || (failure instanceof SocketException && "Closed by interrupt".equals(failure.getMessage()));
    }
}
