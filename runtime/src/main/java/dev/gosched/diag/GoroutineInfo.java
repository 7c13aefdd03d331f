package dev.gosched.diag;

import dev.gosched.internal.text.Frames;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A goroutine, or a plain virtual thread that gosched runs, at the moment it was looked at.
 *
 * @param id unique within the process, from 1
 * @param name the name of its thread, which is empty unless the program has set it
 * @param waitReason in Go's words, such as {@code chan receive}; empty unless it is waiting
 * @param waited for how long it has been waiting, to within some milliseconds; zero if it is not, or is pinned to its M
 * @param ran for how long it has been on its M, whether running, preempted or blocked there; zero if it is on none
 * @param cpuGroup the name of its CPU group
 * @param cpuTime the CPU time that it has used, which is sampled unless it has called {@code Go.cpuTime()}
 * @param stack innermost first, without the scheduler's own frames; empty if it has not started
 */
public record GoroutineInfo(
        long id,
        String name,
        State state,
        String waitReason,
        Duration waited,
        Duration ran,
        String cpuGroup,
        Duration cpuTime,
        List<StackTraceElement> stack) {

    /** Where a goroutine stands with the scheduler. */
    public enum State {
        RUNNING,
        /** In a run queue. */
        RUNNABLE,
        WAITING,
        /** It has blocked its M, whose P went to another. */
        SYSCALL,
        /** It ran for too long, and waits on its M for a P. */
        PREEMPTED
    }

    /**
     * The program's outermost frame. For a lambda, that is named after the method that started the goroutine. Null if it has
     * not started, or runs only the JDK's code.
     */
    public @Nullable StackTraceElement origin() {
        return Frames.origin(stack);
    }
}
