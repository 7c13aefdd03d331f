package dev.gosched;

import org.jspecify.annotations.Nullable;

/**
 * A function that may throw a checked exception.
 *
 * @param <T> its argument
 * @param <R> its result
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface CheckedFunction<T extends @Nullable Object, R extends @Nullable Object, X extends Throwable> {
    /** Gives the result for the argument. */
    R apply(T argument) throws X;
}
