package dev.gosched.testkit;

import dev.gosched.testkit.internal.run.Stacks;
import org.jspecify.annotations.Nullable;

/** A seed under which a simulation failed. If a goroutine threw, that is the cause. */
public final class SimulationFailure extends AssertionError {
    private final int seed;

    SimulationFailure(int seed, String report, @Nullable Throwable cause) {
        super("seed " + seed + ": " + report, cause);
        Stacks.trim(this);
        this.seed = seed;
    }

    /** The seed that replays it, for {@link Simulation#ofSeed} or {@link Simulated#seed}. */
    public int seed() {
        return seed;
    }
}
