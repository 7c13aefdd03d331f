package dev.gosched;

import java.time.Duration;
import java.time.Instant;

/** What {@link Go#timer} returns. */
final class ChannelTimer implements Timer {
    private final TimerChannel channel;

    ChannelTimer(Duration delay) {
        channel = new TimerChannel(Durations.nanos(delay), 0);
    }

    @Override
    public ReceiveChan<Instant> chan() {
        return channel;
    }

    @Override
    public boolean stop() {
        return channel.stop();
    }

    @Override
    public boolean reset(Duration delay) {
        return channel.reset(Durations.nanos(delay), 0);
    }
}
