package dev.gosched;

import dev.gosched.internal.scope.Wrapper;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The operators that {@link Go#propagate} has registered. */
final class Propagation {
    private static volatile @Nullable UnaryOperator<Body> all;

    private Propagation() {}

    static synchronized void add(UnaryOperator<Body> operator) {
        UnaryOperator<Body> earlier = all;
        all = earlier == null ? operator : body -> operator.apply(earlier.apply(body));
    }

    /** The body inside all of them. They are applied now, on the calling thread. */
    static Body around(Body body) {
        Objects.requireNonNull(body, "the body is null");
        UnaryOperator<Body> operator = all;
        return operator == null ? body : Propagated.by(operator, body);
    }

    private record Propagated(Body outer, Body wrapped) implements Body, Wrapper {
        static Body by(UnaryOperator<Body> operator, Body body) {
            Body outer = Objects.requireNonNull(operator.apply(body), "a propagate operator returned null");
            return new Propagated(outer, body);
        }

        @Override
        public void run() throws Throwable {
            outer.run();
        }
    }
}
