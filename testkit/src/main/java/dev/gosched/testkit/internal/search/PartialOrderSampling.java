package dev.gosched.testkit.internal.search;

import java.util.random.RandomGenerator;

/**
 * Partial-order sampling (POS). Each step gets a random rank and keeps it until a step on the same object is taken. Few
 * runs are then spent on orders that differ only in steps that cannot affect each other.
 */
final class PartialOrderSampling extends Search {
    // With more contenders than this, looking through them at every step would cost more than the steps do.
    private static final int MAX_COMPARED = 64;

    PartialOrderSampling(RandomGenerator random) {
        super(random);
    }

    @Override
    double rank(Contender contender) {
        return random.nextDouble();
    }

    @Override
    void chose(Contender contender) {
        Object subject = contender.subject();
        if (steps % FAIR_SHARE == 0) rankAgain(_ -> true);
        else if (subject != null && size() <= MAX_COMPARED) rankAgain(other -> other.subject() == subject);
    }
}
