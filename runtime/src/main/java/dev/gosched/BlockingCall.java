package dev.gosched;

import org.jspecify.annotations.Nullable;

/**
 * A call that blocks its thread, for {@link Go#blocking(BlockingCall)}.
 *
 * @param <T> its result
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface BlockingCall<T extends @Nullable Object, X extends Throwable> {
    /** Makes the call. */
    T call() throws X;

    /**
     * The same with no result.
     *
     * @param <X> the checked exception that it throws
     */
    @FunctionalInterface
    interface Action<X extends Throwable> {
        /** Makes the call. */
        void run() throws X;
    }
}
