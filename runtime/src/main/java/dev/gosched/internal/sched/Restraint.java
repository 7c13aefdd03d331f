package dev.gosched.internal.sched;

/**
 * Makes a thief pause now and then. Goroutines that have been split across cores switch so slowly that their work no
 * longer looks fine to {@link Grain}, and they would stay split. The sign of it is that each theft keeps the thief busy
 * only for a moment. After a series of those, it leaves the goroutines together for long enough to be judged. Each
 * series is twice as long as the last, so coarse work loses little.
 */
final class Restraint {
    // Long enough for the goroutines to get back into one core's cache.
    private static final long PAUSE_NANOS = 25_000;
    private static final long BRIEF_NANOS = 10_000;
    private static final int SHORTEST_SERIES = 4;
    private static final int LONGEST_SERIES = 512;

    private int series = SHORTEST_SERIES;
    private int briefThefts;
    private long stoleAt;
    private boolean hasStolen;

    void stole(long now) {
        stoleAt = now;
        hasStolen = true;
    }

    /** For a thief that has just run out of work: when it may steal again. */
    long nextTheft(long now) {
        if (hasStolen) briefThefts = now - stoleAt < BRIEF_NANOS ? briefThefts + 1 : briefThefts / 2;
        hasStolen = false;
        if (briefThefts < series) return now;
        briefThefts = 0;
        series = Math.min(2 * series, LONGEST_SERIES);
        return now + PAUSE_NANOS;
    }

    /** The work has been judged fine, so thefts from now on are probably mistakes. */
    void sawFineWork() {
        series = SHORTEST_SERIES;
    }
}
