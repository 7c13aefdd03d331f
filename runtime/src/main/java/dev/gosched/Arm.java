package dev.gosched;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Case} with the action to take if {@link Go#select(Arm, Arm...)} chooses it. One goroutine may use it again and
 * again.
 *
 * @param <R> the result of the action
 * @param <X> the checked exception that the action throws
 */
public final class Arm<R extends @Nullable Object, X extends Throwable> {
    final Case trigger;
    final BlockingCall<? extends R, ? extends X> action;

    Arm(Case trigger, BlockingCall<? extends R, ? extends X> action) {
        this.trigger = trigger;
        this.action = required(action);
    }

    /** This arm if the condition holds, and otherwise one that is never chosen. */
    public Arm<R, X> when(boolean enabled) {
        return enabled ? this : new Arm<>(trigger.disabled(), action);
    }

    static <A> A required(A action) {
        return Objects.requireNonNull(action, "the action is null");
    }
}
