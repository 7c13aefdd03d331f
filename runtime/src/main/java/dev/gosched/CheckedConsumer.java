package dev.gosched;

import org.jspecify.annotations.Nullable;

/**
 * A consumer that may throw a checked exception.
 *
 * @param <T> its argument
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface CheckedConsumer<T extends @Nullable Object, X extends Throwable> {
    /** Takes the argument. */
    void accept(T argument) throws X;
}
