package dev.gosched.diag;

import java.time.Duration;
import java.util.List;

/**
 * Code that has held up the scheduler, and how much. Times are sampled, so a short stall may count as none.
 *
 * @param total for preempted code, the CPU time that it used before and between preemptions; otherwise the time blocked
 *     with no P
 * @param stack from the first of these stalls; empty for those that were over before their stacks could be taken
 */
public record Stall(Kind kind, long count, Duration total, Duration longest, List<StackTraceElement> stack) {
    /** What the code did. */
    public enum Kind {
        /** It kept its P for too long while others waited. */
        PREEMPTED,
        /** It blocked its M: in a native call, a file operation, a class initialiser or a pinned wait. */
        BLOCKED
    }
}
