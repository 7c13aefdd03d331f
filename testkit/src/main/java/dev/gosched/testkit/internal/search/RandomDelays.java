package dev.gosched.testkit.internal.search;

import java.util.random.RandomGenerator;

/**
 * Keeps switching throughout a run, however long. A rank is a step number, and now and then the contender that runs is
 * given a new one some way into the future. The seed sets how often and how far, so runs range from a switch at every
 * step to long delays. New ranks get later and later, so nobody starves.
 */
final class RandomDelays extends Search {
    private static final int MAX_LOG_RUN = 5;
    private static final int MIN_LOG_DELAY = 2;
    private static final int MAX_LOG_DELAY = 10;

    private final int meanRun;
    private final int maxDelay;

    RandomDelays(RandomGenerator random) {
        super(random);
        this.meanRun = 1 << random.nextInt(MAX_LOG_RUN + 1);
        this.maxDelay = 1 << random.nextInt(MIN_LOG_DELAY, MAX_LOG_DELAY + 1);
    }

    @Override
    double rank(Contender contender) {
        return Double.isNaN(contender.rank) ? (double) steps + random.nextDouble(maxDelay) : contender.rank;
    }

    @Override
    void chose(Contender contender) {
        if (random.nextInt(meanRun) == 0) contender.rank = Double.NaN;
    }
}
