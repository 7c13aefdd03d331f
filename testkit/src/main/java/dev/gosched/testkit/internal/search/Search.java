package dev.gosched.testkit.internal.search;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The contenders that are ready, in order of rank. Each kind of search has its own way of ranking them. */
public abstract sealed class Search permits PartialOrderSampling, PriorityChanges, RandomDelays {
    /** The number of steps after which a search must give the others a chance, so that nobody starves. */
    static final int FAIR_SHARE = 1000;

    final RandomGenerator random;
    long steps;

    private final PriorityQueue<Contender> ready =
            new PriorityQueue<>(Comparator.comparingDouble(contender -> contender.rank));

    Search(RandomGenerator random) {
        this.random = random;
    }

    /** No one search is best at every bug, so consecutive seeds take them in turn. */
    public static Search forSeed(int seed, RandomGenerator random) {
        return switch (seed % 3) {
            case 1 -> new PartialOrderSampling(random);
            case 2 -> new PriorityChanges(random);
            default -> new RandomDelays(random);
        };
    }

    /** Does nothing if the contender is ready already. */
    public final void add(Contender contender) {
        if (contender.queued) return;
        contender.queued = true;
        contender.rank = rank(contender);
        ready.add(contender);
    }

    /** Takes the contender that goes next, or returns null if none is ready. */
    public final @Nullable Contender next() {
        Contender next = ready.poll();
        if (next == null) return null;
        next.queued = false;
        steps++;
        chose(next);
        return next;
    }

    public final int size() {
        return ready.size();
    }

    public final boolean allMatch(Predicate<Contender> condition) {
        return ready.stream().allMatch(condition);
    }

    /** The rank of a contender that has become ready. Its field still holds the rank that it had before. */
    abstract double rank(Contender contender);

    abstract void chose(Contender contender);

    final void rankAgain(Predicate<Contender> affected) {
        List<Contender> moved = new ArrayList<>();
        for (Contender contender : ready) {
            if (affected.test(contender)) moved.add(contender);
        }
        if (moved.isEmpty()) return;
        moved.forEach(contender -> contender.queued = false);
        ready.removeIf(contender -> !contender.queued);
        moved.forEach(this::add);
    }
}
