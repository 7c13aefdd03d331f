package dev.gosched.internal.observe;

import java.time.Duration;
import java.util.List;

/**
 * A goroutine at the moment it was looked at.
 *
 * @param waitReason empty unless it waits
 * @param waited zero unless it waits
 */
public record Sighting(
        long id, String name, State state, String waitReason, Duration waited, List<StackTraceElement> stack) {

    /** The public enum has the same names. */
    public enum State {
        RUNNING,
        RUNNABLE,
        WAITING,
        SYSCALL,
        PREEMPTED
    }
}
