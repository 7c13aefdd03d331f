package dev.gosched.bench;

import java.time.Duration;

/**
 * How long one process works on one case.
 *
 * @param warmup the workload repeats unmeasured for this long; at least once, unless it is zero
 * @param iterations how many measured runs follow
 * @param timeout when the process is taken to have hung
 */
record Effort(Duration warmup, int iterations, Duration timeout) {}
