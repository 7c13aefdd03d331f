package dev.gosched.bench;

import java.time.Duration;

/**
 * How much measuring a case gets.
 *
 * @param warmup the workload repeats unmeasured for this long; at least once, unless it is zero
 * @param iterations how many measured runs follow
 * @param forks how many processes do so for each column
 * @param timeout when a process is taken to have hung
 */
record Effort(Duration warmup, int iterations, int forks, Duration timeout) {}
