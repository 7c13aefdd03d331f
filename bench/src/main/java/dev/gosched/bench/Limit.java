package dev.gosched.bench;

import dev.gosched.bench.workload.Metric;

/**
 * What gosched must show in a case.
 *
 * @param isRatio whether it bounds the ratio of a suite's second column to its first, and not gosched's own figure
 */
record Limit(Metric metric, double bound, boolean isUpper, boolean isRatio) {
    static Limit atMost(Metric metric, double bound) {
        return new Limit(metric, bound, true, false);
    }

    static Limit atLeast(Metric metric, double bound) {
        return new Limit(metric, bound, false, false);
    }

    Limit times() {
        return new Limit(metric, bound, isUpper, true);
    }

    boolean admits(double value) {
        return isUpper ? value <= bound : value >= bound;
    }

    @Override
    public String toString() {
        return (isUpper ? "<= " : ">= ") + Report.figure(bound) + (isRatio ? "x" : "");
    }
}
