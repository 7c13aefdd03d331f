package dev.gosched.verify;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.LincheckAssertionError;

/** Runs a scenario under Lincheck, which tries its interleavings, those with the fewest switches first. */
public final class Model {
    private static final int INTERLEAVINGS = Integer.getInteger("verify.interleavings", 200);

    private Model() {}

    /** Fails if the scenario can fail or hang, or if a search of the same length misses one of the mutations. */
    public static void check(Runnable scenario, Mutation... twins) {
        Actor.runAll(scenario); // initialises classes, which must not happen under the checker
        Lincheck.runConcurrentTest(INTERLEAVINGS, scenario);
        for (Mutation twin : twins) {
            Mutation.active = twin;
            try {
                assertThatThrownBy(() -> Lincheck.runConcurrentTest(INTERLEAVINGS, scenario), "%s is caught", twin)
                        .isInstanceOf(LincheckAssertionError.class);
            } finally {
                Mutation.active = null;
            }
        }
    }

    /** An assertion that gives the checker no library to step through. */
    public static void require(boolean holds, String property) {
        if (!holds) throw new IllegalStateException(property);
    }
}
