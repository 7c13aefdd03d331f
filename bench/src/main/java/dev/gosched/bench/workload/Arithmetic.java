package dev.gosched.bench.workload;

/** A fixed amount of work for a core, the same as in arithmetic.go. Each step needs the result of the one before. */
public final class Arithmetic {
    /** The parameter that tells every peer how many steps stand for a millisecond. */
    public static final String STEPS_PER_MILLI = "stepsPerMilli";

    private static final int BATCH = 10_000;
    private static final int SAMPLE_STEPS = 500_000;
    private static final int SAMPLES = 150;

    private Arithmetic() {}

    /** Measures this machine. The fastest sample is the one that was compiled and was not interrupted. */
    public static int stepsPerMilli() {
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < SAMPLES; i++) {
            long start = System.nanoTime();
            perform(SAMPLE_STEPS);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return (int) (SAMPLE_STEPS * 1e6 / fastest);
    }

    /** Has the JIT compile the loops, so that the first work of a process is as fast as the rest. */
    static void warmUp() {
        for (int i = 0; i < 2_000; i++) {
            perform(BATCH);
        }
    }

    static void perform(long steps) {
        long x = steps | 1;
        // Serial and Parallel put no safepoint in a counted loop, so the outer loop is not one.
        for (long left = steps; left > 0; left -= Math.min(left, BATCH)) {
            x = shuffle(x, (int) Math.min(left, BATCH));
        }
        // This never happens, but a compiler cannot know that, and so has to do the work.
        if (x == 0) {
            throw new IllegalStateException("Xorshift reached zero");
        }
    }

    private static long shuffle(long seed, int steps) {
        long x = seed;
        for (int i = 0; i < steps; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        return x;
    }
}
