package dev.gosched;

import org.jspecify.annotations.Nullable;

/** One case of a {@link Go#select}: {@link ReceiveChan#onReceive}, {@link SendChan#onSend} or {@link Go#otherwise}. */
public abstract class Case {
    Case() {}

    /** This case if the condition holds, and otherwise one that is never ready, like a nil channel in Go. */
    public final Case when(boolean enabled) {
        return enabled ? this : disabled();
    }

    /** An arm of {@link Go#select(Arm, Arm...)} whose action gives the select's result. */
    public final <R extends @Nullable Object, X extends Throwable> Arm<R, X> then(BlockingCall<? extends R, X> action) {
        return new Arm<>(this, action);
    }

    /** The same as {@link #then}, for an action with no result. */
    public final <X extends Throwable> Arm<@Nullable Void, X> thenRun(BlockingCall.Action<X> action) {
        return new Arm<@Nullable Void, X>(this, withNoResult(action));
    }

    static <X extends Throwable> BlockingCall<@Nullable Void, X> withNoResult(BlockingCall.Action<X> action) {
        Arm.required(action);
        return () -> {
            action.run();
            return null;
        };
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
