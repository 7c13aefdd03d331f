package dev.gosched.diag;

/**
 * One bucket of the histogram of scheduling latency.
 *
 * @param atMostNanos its upper bound; that of the last bucket is {@link Long#MAX_VALUE}
 * @param samples how many sampled waits were no longer than that, those of the earlier buckets included
 */
public record LatencyBucket(long atMostNanos, long samples) {}
