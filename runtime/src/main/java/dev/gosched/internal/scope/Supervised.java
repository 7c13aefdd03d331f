package dev.gosched.internal.scope;

import org.jspecify.annotations.Nullable;

/**
 * The code of a goroutine that somebody counts. It hears of the goroutine's end even if it never ran, as when a task is
 * cancelled early or a propagate operator fails.
 */
public interface Supervised {
    /** Called with the goroutine's thread, before that starts. It must not block or fail. */
    default void prepare(Thread thread) {}

    /** Called once. The failure, if any, is now the callee's to deal with. */
    void ended(@Nullable Throwable failure);
}
