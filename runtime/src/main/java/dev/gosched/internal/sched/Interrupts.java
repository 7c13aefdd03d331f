package dev.gosched.internal.sched;

import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.util.Arrays;
import java.util.concurrent.CancellationException;

/** How an interrupt ends a wait, and how to recognise that afterwards. */
public final class Interrupts {
    // Bounds the walk, since a chain of causes can be a cycle.
    private static final int MAX_CAUSES = 64;

    private Interrupts() {}

    /** For a blocked operation that an interrupt ended. The interrupt status stays set. */
    public static CancellationException during(WaitReason reason) {
        return new CancellationException("interrupted in " + reason);
    }

    /**
     * Whether a failure is, or wraps, one of the ways in which gosched and the JDK report an interrupt, and no more than
     * that: if a {@code close} failed as it unwound, it must not be ignored.
     */
    public static boolean caused(Throwable failure) {
        return wrapsInterrupt(failure) && Arrays.stream(failure.getSuppressed()).allMatch(Interrupts::wrapsInterrupt);
    }

    private static boolean wrapsInterrupt(Throwable failure) {
        Throwable link = failure;
        for (int i = 0; link != null && i < MAX_CAUSES; i++, link = link.getCause()) {
            if (reportsInterrupt(link)) return true;
        }
        return false;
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
