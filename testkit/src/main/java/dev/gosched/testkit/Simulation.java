package dev.gosched.testkit;

import dev.gosched.Body;
import dev.gosched.testkit.internal.rewrite.Agent;
import dev.gosched.testkit.internal.run.Failure;
import dev.gosched.testkit.internal.run.Plan;
import dev.gosched.testkit.internal.run.Trial;
import dev.gosched.testkit.internal.run.Trials;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.random.RandomGenerator;

/**
 * Runs a body as a main goroutine, once for each of some seeds. Its goroutines and threads run one at a time, in an order
 * that the seed alone decides, and in virtual time, which jumps to the next timer whenever all of them are blocked.
 *
 * <p>A seed fails if any goroutine throws, if all are blocked for good, or if some are left once the body has returned.
 *
 * {@snippet :
 * Simulation.ofSeeds(1000).run(() -> {
 *     var cache = new Cache(Simulation.clock());
 *     cache.put("key", "value");
 *     Go.sleep(Duration.ofHours(1));
 *     Simulation.awaitIdle();
 *     assertNull(cache.get("key"));
 *     cache.close();
 * });
 * }
 */
public final class Simulation {
    static final int DEFAULT_TIMEOUT_SECONDS = 10;

    /** In place of a seed: try many. */
    static final int ANY_SEED = 0;

    private final int seed;
    private final int seeds;
    private final Duration timeout;
    private final boolean plainFields;

    private Simulation(int seed, int seeds, Duration timeout, boolean plainFields) {
        this.seed = seed;
        this.seeds = seeds;
        this.timeout = timeout;
        this.plainFields = plainFields;
    }

    /**
     * Tries the seeds from 1 to {@code count}. The system property {@code gosched.seeds} overrides the count, and
     * {@code gosched.seed} names the only seed to try.
     */
    public static Simulation ofSeeds(int count) {
        if (count < 1) throw new IllegalArgumentException("the number of seeds must be at least 1, not " + count);
        return new Simulation(ANY_SEED, count, Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS), true);
    }

    /** Replays one seed, whatever the system properties say. */
    public static Simulation ofSeed(int seed) {
        if (seed < 1) throw new IllegalArgumentException("a seed must be at least 1, not " + seed);
        return new Simulation(seed, 1, Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS), true);
    }

    /** The same with another limit, in place of 10 seconds, on the real time of each seed. A debugger lifts the limit. */
    public Simulation withTimeout(Duration timeout) {
        if (!timeout.isPositive()) throw new IllegalArgumentException("the timeout must be positive, not " + timeout);
        return new Simulation(seed, seeds, timeout, plainFields);
    }

    /**
     * The same, with or without switch points at the plain fields, arrays and unsynchronised collections that the code under
     * test uses. Those find data races, and are on unless this turns them off.
     */
    public Simulation withPlainFields(boolean switchAtThem) {
        return new Simulation(seed, seeds, timeout, switchAtThem);
    }

    /**
     * Runs the body under each seed in turn, and stops at the first that fails. That seed is then run once more, to check
     * that it replays.
     *
     * @throws SimulationFailure if a seed fails
     * @throws IllegalStateException if called inside a simulation
     * @throws java.util.concurrent.CancellationException if the caller is interrupted; the status stays set
     */
    public void run(Body body) {
        Objects.requireNonNull(body, "the body is null");
        if (Trial.current() != null) throw new IllegalStateException("a simulation cannot run inside another");
        int only = seed != ANY_SEED ? seed : Trials.property("gosched.seed", ANY_SEED);
        int last = only != ANY_SEED ? only : Trials.property("gosched.seeds", seeds);
        Agent.install();
        Failure failure = Trials.run(new Plan(body, timeout, plainFields), only != ANY_SEED ? only : 1, last);
        if (failure != null) throw new SimulationFailure(failure.seed(), failure.report(), failure.cause());
    }

    /**
     * The seed of the simulation that the caller is in.
     *
     * @throws IllegalStateException outside a simulation
     */
    public static int seed() {
        return trial("seed() was called").seed();
    }

    /**
     * Random numbers that the seed decides, for choices of the test's own, such as which message to drop. All goroutines of
     * the simulation may share the generator, which is good for this seed only.
     *
     * @throws IllegalStateException outside a simulation
     */
    public static RandomGenerator random() {
        return trial("random() was called").random();
    }

    /**
     * Waits until every other goroutine of the simulation is blocked or has ended: Go's {@code synctest.Wait}. No virtual
     * time passes.
     *
     * @throws IllegalStateException outside a simulation, or if another goroutine is in this call
     */
    public static void awaitIdle() {
        trial("awaitIdle() was called").awaitIdle();
    }

    /**
     * The virtual time of whichever simulation reads it, which starts at 2000-01-01T00:00:00Z. It may be obtained anywhere,
     * and reading it outside a simulation throws {@link IllegalStateException}.
     */
    public static InstantSource clock() {
        return () -> trial("the virtual clock was read").instant();
    }

    private static Trial trial(String what) {
        Trial trial = Trial.current();
        if (trial != null) return trial;
        throw new IllegalStateException(what + " outside a simulation");
    }
}
