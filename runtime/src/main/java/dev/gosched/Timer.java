package dev.gosched;

import java.time.Duration;
import java.time.Instant;

/**
 * A single event, from {@link Go#timer} or {@link Go#afterFunc}, with the rules of Go 1.23: nothing of an earlier setting
 * happens after {@link #stop} or {@link #reset} has returned true.
 */
public sealed interface Timer permits ChannelTimer, FunctionTimer {
    /**
     * Delivers the time for which the timer was set, once. It is never closed.
     *
     * @throws IllegalStateException for a timer from {@link Go#afterFunc}, which has no channel
     */
    ReceiveChan<Instant> chan();

    /**
     * Calls the event off. It does not wait for a function that has started.
     *
     * @return false if the value had been received, the function had been started, or the timer had been stopped
     */
    boolean stop();

    /**
     * Sets the timer anew, whatever its state.
     *
     * @return what {@link #stop} would have
     */
    boolean reset(Duration delay);
}
