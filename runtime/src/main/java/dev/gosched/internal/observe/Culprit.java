package dev.gosched.internal.observe;

import java.time.Duration;
import java.util.List;

/**
 * Code that has stalled its M, and the sum of those stalls.
 *
 * @param preempted whether it ran for too long, as opposed to blocking its thread
 * @param stack from one of the stalls; empty for those that were over before their stacks could be taken
 */
public record Culprit(boolean preempted, long count, Duration total, Duration longest, List<StackTraceElement> stack) {
    String kind() {
        return preempted ? "preempted" : "blocked";
    }
}
