package dev.gosched.internal.jvm;

import org.jspecify.annotations.Nullable;

/**
 * This JVM cannot run gosched. It is an {@code Error} so that a class initialiser does not wrap it and hide the
 * message.
 */
public final class UnsupportedJvmError extends LinkageError {
    UnsupportedJvmError(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
