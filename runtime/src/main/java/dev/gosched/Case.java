package dev.gosched;

/** One arm of a {@link Go#select}: {@link ReceiveChan#onReceive}, {@link SendChan#onSend} or {@link Go#otherwise}. */
public abstract sealed class Case permits ChannelCase, Case.Marker {
    Case() {}

    /** This case if the condition holds, and otherwise one that is never ready, like a nil channel in Go. */
    public final Case when(boolean enabled) {
        return enabled ? this : Marker.NEVER;
    }

    static final class Marker extends Case {
        static final Case NEVER = new Marker();
        static final Case OTHERWISE = new Marker();
    }
}
