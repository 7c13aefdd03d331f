package dev.gosched.internal.jvm;

import org.jspecify.annotations.Nullable;

/**
 * Reports, at every use, why gosched cannot run on this JVM. A class whose initialiser failed gives its reason only
 * once, so each entry point checks here before it touches a class that needs {@link Jdk}. Compiled code drops the
 * check.
 */
public final class Requirements {
    private static final @Nullable Unmet UNMET = firstUnmet();

    private record Unmet(String message, @Nullable Throwable cause) {}

    private Requirements() {}

    public static boolean areMet() {
        return UNMET == null;
    }

    /** Throws {@link UnsupportedJvmError} unless gosched can run here. */
    public static void check() {
        if (UNMET != null) throw new UnsupportedJvmError(UNMET.message, UNMET.cause);
    }

    private static @Nullable Unmet firstUnmet() {
        try {
            Jdk.check();
            return null;
        } catch (UnsupportedJvmError unmet) {
            return new Unmet(String.valueOf(unmet.getMessage()), unmet.getCause());
        }
    }
}
