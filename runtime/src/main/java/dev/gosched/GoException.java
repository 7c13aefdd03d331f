package dev.gosched;

/** Carries a goroutine's checked exception, as its cause, to whoever waits for the goroutine. */
public final class GoException extends RuntimeException {
    /** Wraps a checked exception. */
    public GoException(Throwable cause) {
        super(cause);
    }

    /** Throws an error, returns an unchecked exception as it is and wraps a checked one: {@code throw unchecked(e)}. */
    public static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) throw error;
        return failure instanceof RuntimeException exception ? exception : new GoException(failure);
    }
}
