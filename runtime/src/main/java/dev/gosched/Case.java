package dev.gosched;

import org.jspecify.annotations.Nullable;

/** One arm of a {@link Go#select}: {@link ReceiveChan#onReceive}, {@link SendChan#onSend} or {@link Go#otherwise}. */
public abstract sealed class Case permits ChannelCase, Case.Marker {
    Case() {}

    /** This case if the condition holds, and otherwise one that is never ready, like a nil channel in Go. */
    public final Case when(boolean enabled) {
        return enabled ? this : disabled();
    }

    Case disabled() {
        return Marker.NEVER;
    }

    /** Called as a select begins, to drop what an earlier one received. */
    void forget() {}

    static final class Marker extends Case {
        static final Case NEVER = new Marker(null);
        static final Case OTHERWISE = new Marker(null);

        private final @Nullable Case standsFor;

        Marker(@Nullable Case standsFor) {
            this.standsFor = standsFor;
        }

        @Override
        void forget() {
            if (standsFor != null) standsFor.forget();
        }
    }
}
