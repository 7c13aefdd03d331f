package dev.gosched.testkit.internal.search;

import java.util.BitSet;
import java.util.random.RandomGenerator;

/**
 * Probabilistic concurrency testing (PCT). Each contender keeps a random rank, and at a few random steps the one that
 * runs drops below all others. That finds a bug which needs few switches, each at an exact place.
 *
 * <p>PCT spreads those steps over the length of the run. A seed must replay without the runs before it, so it guesses
 * the length, and guesses short ones more often.
 */
final class PriorityChanges extends Search {
    private static final int MAX_CHANGES = 3;
    private static final int MIN_LOG_LENGTH = 3;
    private static final int MAX_LOG_LENGTH = 12;

    private final BitSet changes = new BitSet();

    PriorityChanges(RandomGenerator random) {
        super(random);
        int firstGuess = guessLogLength();
        int length = 1 << Math.min(firstGuess, guessLogLength());
        for (int left = 1 + random.nextInt(MAX_CHANGES); left > 0; left--) changes.set(1 + random.nextInt(length));
    }

    private int guessLogLength() {
        return random.nextInt(MIN_LOG_LENGTH, MAX_LOG_LENGTH + 1);
    }

    @Override
    double rank(Contender contender) {
        if (contender.spins()) return last();
        return Double.isNaN(contender.rank) ? random.nextDouble() : contender.rank;
    }

    @Override
    void chose(Contender contender) {
        boolean isChange = steps < changes.length() && changes.get((int) steps);
        if (isChange || steps % FAIR_SHARE == 0) contender.rank = last();
    }

    private double last() {
        return 1.0 + (double) steps;
    }
}
