package dev.gosched.internal.sched;

import org.jspecify.annotations.Nullable;

/** The failures of several goroutines, gathered for one thrower: the first, with the others suppressed in it. */
public final class Failures {
    // Later failures go to the uncaught-exception handler, so that a storm of them cannot fill the heap.
    private static final int MAX_SUPPRESSED = 100;

    // Written under this monitor.
    private volatile @Nullable Throwable first;
    private int suppressed;
    private boolean taken;

    /** Keeps the failure, or gives it to the uncaught-exception handler if it cannot. */
    public void add(Throwable failure) {
        if (!keep(failure)) Uncaught.report(failure);
    }

    public @Nullable Throwable first() {
        return first;
    }

    /** The first failure, to be thrown. None is kept from now on. */
    public synchronized @Nullable Throwable take() {
        taken = true;
        return first;
    }

    private synchronized boolean keep(Throwable failure) {
        Throwable earlier = first;
        if (failure == earlier) return true;
        if (taken) return false;
        if (earlier == null) {
            first = failure;
            return true;
        }
        if (++suppressed > MAX_SUPPRESSED) return false;
        int before = earlier.getSuppressed().length;
        earlier.addSuppressed(failure);
        return earlier.getSuppressed().length > before; // an exception may have suppression turned off
    }
}
