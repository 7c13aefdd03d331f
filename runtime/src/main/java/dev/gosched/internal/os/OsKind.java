package dev.gosched.internal.os;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The values of the setting {@code gosched.os}. */
public enum OsKind {
    /** The best that this system offers. */
    NATIVE,
    /** Only what the JDK offers, as on macOS. */
    PORTABLE,
    /** The same with a CPU clock that moves in steps, as on Windows. It is for tests. */
    COARSE;

    public static final String SETTING = "gosched.os";

    /** Throws {@link IllegalArgumentException}, naming the setting, if the text is wrong. */
    public static OsKind of(@Nullable String text) {
        if (text == null || text.isBlank()) return NATIVE;
        try {
            return valueOf(text.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException unknown) {
            throw new IllegalArgumentException(SETTING + " must be native, portable or coarse, not \"" + text + "\"");
        }
    }

    static OsKind chosen() {
        return of(System.getProperty(SETTING));
    }
}
