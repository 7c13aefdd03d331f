package dev.gosched;

/** A closed channel was sent to or closed again, or had nothing left to receive. */
public final class ChannelClosedException extends IllegalStateException {
    /** The message says which operation failed. */
    public ChannelClosedException(String message) {
        super(message);
    }
}
