package dev.gosched.internal.scope;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Collects the failures of several goroutines into one to throw: the first, with the others suppressed in it. */
public final class Failures {
    // Later failures are only counted, so that a storm of them cannot fill the heap.
    private static final int MAX_SUPPRESSED = 100;

    // Written under this monitor.
    private volatile @Nullable Throwable first;
    private int suppressed;
    private @Nullable Surplus surplus;
    private boolean taken;

    /** Keeps or counts the failure. If it is too late for that, the failure goes to the uncaught-exception handler. */
    public void add(Throwable failure) {
        Throwable unkept = keep(failure);
        if (unkept != null) Uncaught.report(unkept);
    }

    public @Nullable Throwable first() {
        return first;
    }

    /** The first failure, to be thrown. None is kept from now on. */
    public synchronized @Nullable Throwable take() {
        taken = true;
        return first;
    }

    /** Records the failure. Returns it if it could not be recorded, and null otherwise. */
    private synchronized @Nullable Throwable keep(Throwable failure) {
        Throwable earlier = first;
        if (failure == earlier) return null;
        if (taken) return failure;
        if (earlier == null) {
            first = failure;
            return null;
        }
        if (surplus != null) {
            surplus.count.incrementAndGet();
            return null;
        }
        if (++suppressed > MAX_SUPPRESSED) surplus = new Surplus();
        Throwable later = surplus != null ? surplus : failure;
        int before = earlier.getSuppressed().length;
        earlier.addSuppressed(later);
        return earlier.getSuppressed().length > before ? null : later; // an exception may have suppression turned off
    }

    /** Stands for the failures that were not kept. */
    private static final class Surplus extends RuntimeException {
        private final AtomicLong count = new AtomicLong(1);

        Surplus() {
            super(null, null, false, false);
        }

        @Override
        public String getMessage() {
            return "further failures, counted but not kept: " + count;
        }
    }
}
