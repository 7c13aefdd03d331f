package dev.gosched.internal.jvm;

import org.jspecify.annotations.Nullable;

/** This JVM cannot run gosched. It is an error so that it leaves a class initialiser unwrapped, message first. */
public final class UnsupportedJvmError extends LinkageError {
    UnsupportedJvmError(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
