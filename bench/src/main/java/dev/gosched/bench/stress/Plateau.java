package dev.gosched.bench.stress;

/** A quantity that must stay flat: within a margin of the most that it reached while the load warmed up. */
final class Plateau {
    private static final int WARM_UP_ROUNDS = 3;

    private final String unit;
    private final long margin;
    private int rounds;
    private long level;

    Plateau(String unit, long margin) {
        this.unit = unit;
        this.margin = margin;
    }

    void check(long value) {
        if (++rounds <= WARM_UP_ROUNDS) level = Math.max(level, value);
        if (value > level + margin) throw new AssertionError("grew from " + level + " to " + value + " " + unit);
    }
}
