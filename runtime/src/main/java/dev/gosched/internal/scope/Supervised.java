package dev.gosched.internal.scope;

import org.jspecify.annotations.Nullable;

/**
 * A goroutine body that must be told when the goroutine ends, even if the body never ran. That happens when a task is
 * cancelled early, or a propagate operator fails.
 */
public interface Supervised {
    /** Called with the goroutine's thread, before that starts. It must not block or fail. */
    default void prepare(Thread thread) {}

    /** Called once. The implementation becomes responsible for reporting the failure, if there is one. */
    void ended(@Nullable Throwable failure);
}
