package dev.gosched.internal.scope;

import dev.gosched.internal.sched.Fiber;
import org.jspecify.annotations.Nullable;

/**
 * Gives a failure that no caller will see to the uncaught-exception handler. Handlers tell threads apart by name, so for
 * the time of the call the thread is named after the goroutine that failed.
 */
public final class Uncaught {
    private Uncaught() {}

    /** Reports a failure of the calling thread. */
    public static void report(Throwable failure) {
        report(failure, describeCaller());
    }

    /**
     * Reports a failure on the calling thread. If the handler fails too, both failures are printed.
     *
     * @param goroutine what {@link #describeCaller} gave where the failure happened
     */
    @SuppressWarnings("CatchAndPrintStackTrace")
    static void report(Throwable failure, @Nullable String goroutine) {
        Thread thread = Thread.currentThread();
        String ownName = thread.getName();
        try {
            if (goroutine != null) thread.setName(goroutine);
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        } catch (Throwable handlerFailure) {
            failure.printStackTrace();
            handlerFailure.printStackTrace();
        } finally {
            if (goroutine != null) thread.setName(ownName);
        }
    }

    /** Such as {@code goroutine 7 (refund) from shop.Orders}. Null if the caller is no goroutine, or memory is short. */
    static @Nullable String describeCaller() {
        Fiber fiber = Fiber.current();
        if (fiber == null) return null;
        try {
            StringBuilder text =
                    new StringBuilder("goroutine ").append(fiber.goroutine().id());
            String name = Thread.currentThread().getName();
            if (!name.isEmpty()) text.append(" (").append(name).append(')');
            Class<?> origin = fiber.goroutine().origin();
            if (origin != null) text.append(" from ").append(Wrapper.sourceName(origin));
            return text.toString();
        } catch (OutOfMemoryError noRoom) {
            return null;
        }
    }
}
