package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.scope.Scope;

/**
 * Passes an outcome or a cancellation along a chain of tasks and futures. Each link calls the next, and a future swallows
 * the {@link StackOverflowError} that a long chain would end in, so after some links a new goroutine takes over.
 */
final class Relay {
    private static final int LINKS_PER_STACK = 32;
    private static final ThreadLocal<Integer> DEPTH = ThreadLocal.withInitial(() -> 0);

    private Relay() {}

    static void pass(Runnable link) {
        int depth = DEPTH.get();
        if (depth == LINKS_PER_STACK) {
            Assembly.current().spawn(new BodyGoroutine(Scope.ROOT, link::run));
            return;
        }
        DEPTH.set(depth + 1);
        try {
            link.run();
        } finally {
            DEPTH.set(depth);
        }
    }
}
