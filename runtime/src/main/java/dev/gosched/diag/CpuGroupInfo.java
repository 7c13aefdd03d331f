package dev.gosched.diag;

/**
 * A CPU group's settings, and its totals since it was made.
 *
 * @param limit in cores; infinite if it has none
 * @param waitNanos for how long its goroutines have been preempted, held back by its weight or limit, or in the backlog of
 *     long jobs, summed over the goroutines. Time in the ordinary run queues is not counted.
 */
public record CpuGroupInfo(String name, int weight, double limit, long cpuNanos, long waitNanos) {}
