package dev.gosched.bench.workload;

import java.util.Arrays;

/** The items of a case of the work suite, and what a goroutine does with one. The same as in items.go. */
final class Items {
    private static final int COSTS = 1_024;

    /** An item's number grows by one with each pass, so every piece of work has a number of its own. */
    @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
    record Item(int number, byte[] payload) {
        long value() {
            return (long) number + payload.length;
        }
    }

    private final Run run;
    private final int passes;
    private final int count;
    private final byte[] payload;
    private final long[] costs = new long[COSTS];

    /**
     * @param passes how often each item is processed
     * @param multiple what the number of items is rounded up to a multiple of
     */
    Items(Run run, int passes, int multiple) {
        this.run = run;
        this.passes = passes;
        count = run.share(passes * multiple) * multiple;
        payload = new byte[run.get("bytes")];
        double mean = run.get("nanos") * (run.get(Arithmetic.STEPS_PER_MILLI) / 1e6);
        // Random costs are the quantiles of an exponential distribution.
        Arrays.setAll(costs, i -> Math.round(run.has("random") ? -mean * Math.log((i + 0.5) / COSTS) : mean));
    }

    int count() {
        return count;
    }

    Item item(int index) {
        return new Item(index * passes, payload);
    }

    /** Computes, and returns a new item with a new copy of any payload. */
    Item process(Item item) {
        Arithmetic.perform(cost(item.number()));
        return new Item(
                item.number() + 1,
                payload.length == 0 ? payload : item.payload().clone());
    }

    /** Ends the timed part, and checks the sum of the values of the finished items. */
    void finish(long sum, int procs) {
        int pieces = count * passes;
        run.stop(pieces);
        run.check(pieces * (count + 1L) / 2 + (long) count * payload.length, sum);
        long steps = 0;
        for (int number = 0; number < pieces; number++) {
            steps += cost(number);
        }
        int cores = Math.min(procs, Runtime.getRuntime().availableProcessors());
        double perfectNanos = steps * 1e6 / run.get(Arithmetic.STEPS_PER_MILLI) / cores;
        run.report(Metric.PERFECT_USE, 100 * perfectNanos / pieces / run.nanosPerOperation());
    }

    private long cost(int number) {
        int hash = number * 0x2C9277B5;
        return costs[((hash ^ (hash >>> 15)) * 0x2C9277B5) >>> 22];
    }
}
