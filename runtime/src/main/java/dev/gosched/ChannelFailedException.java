package dev.gosched;

/**
 * A receiver reached the end of a channel that was {@linkplain SendChan#close(Throwable) closed with a failure}, which is
 * the cause. It is not a {@link ChannelClosedException}, since code may catch that as the normal end.
 */
public final class ChannelFailedException extends RuntimeException {
    ChannelFailedException(Throwable cause) {
        super("the channel was closed with a failure: " + cause, cause);
    }
}
