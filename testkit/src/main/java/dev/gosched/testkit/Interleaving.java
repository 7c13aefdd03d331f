package dev.gosched.testkit;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides, from a seed, which of those that are ready goes next.
 *
 * <p>A coin tossed at every step almost never lets one goroutine get far ahead of another, which many bugs need. So each
 * has a turn, which it keeps while it waits, and the earliest turn goes first. Now and then the one that has just run is
 * given a new turn, some way into the future. The seed sets how often and how far, so seeds range from a switch at every
 * step to long runs and long delays. New turns get later and later, so nobody starves.
 */
final class Interleaving<T> {
    private static final int MAX_LOG_RUN = 5;
    private static final int MIN_LOG_DELAY = 2;
    private static final int MAX_LOG_DELAY = 10;

    private record Turn<T>(T owner, double step) {}

    private final SplittableRandom random;
    private final int meanRun;
    private final int maxDelay;
    private final Map<T, Turn<T>> turns = new HashMap<>();
    private final Set<T> ready = new HashSet<>();
    private final PriorityQueue<Turn<T>> queue = new PriorityQueue<>(Comparator.comparingDouble(Turn::step));
    private long steps;

    Interleaving(SplittableRandom random) {
        this.random = random;
        this.meanRun = 1 << random.nextInt(MAX_LOG_RUN + 1);
        this.maxDelay = 1 << random.nextInt(MIN_LOG_DELAY, MAX_LOG_DELAY + 1);
    }

    /** Does nothing if it is ready already. */
    void add(T actor) {
        if (!ready.add(actor)) return;
        queue.add(turns.computeIfAbsent(actor, _ -> new Turn<>(actor, steps + random.nextDouble(maxDelay))));
    }

    boolean isReady(T actor) {
        return ready.contains(actor);
    }

    int readyCount() {
        return ready.size();
    }

    /** Null if none is ready. */
    @Nullable
    T next() {
        Turn<T> turn = queue.poll();
        if (turn == null) return null;
        steps++;
        ready.remove(turn.owner);
        if (random.nextInt(meanRun) == 0) forget(turn.owner);
        return turn.owner;
    }

    /** It will be given a new turn, if it is ever ready again. */
    void forget(T actor) {
        turns.remove(actor);
    }
}
