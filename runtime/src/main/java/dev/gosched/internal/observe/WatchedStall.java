package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.threads.Stacks;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.text.Frames;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stall that {@link Blame} follows to its end. A blocking call is charged the time in which its M has no P and uses no
 * CPU. A preempted goroutine is charged all the CPU time that it uses until it leaves its M or stays blocked, however seldom
 * it is preempted again.
 */
final class WatchedStall {
    // How long to keep trying for a stack. A goroutine that yielded is soon on an M again, where it can be taken.
    private static final long STACK_PATIENCE = 250_000_000;

    final Goroutine goroutine;
    final boolean preempted;
    final long since = Clock.SYSTEM.now();

    private final Machine machine;
    private final Fiber fiber;

    /** Distinguishes this blocking call, or this run on the M, from the next. */
    private final long occasion;

    private final long ranFor;

    /** Negative until it is known. A blocking call leaves the reading to our own thread. */
    private long cpuAtStart;

    private long length;
    private long charged;
    private int uncounted = 1;
    private List<StackTraceElement> stack = List.of();
    private Ledger.@Nullable Entry entry;

    /** @param ranFor how long it had run, if it was preempted */
    WatchedStall(Machine machine, Goroutine goroutine, boolean preempted, long ranFor) {
        this.machine = machine;
        this.goroutine = goroutine;
        this.fiber = Objects.requireNonNull(Fiber.of(goroutine));
        this.preempted = preempted;
        this.occasion = presentOccasion();
        this.ranFor = ranFor;
        this.length = ranFor;
        this.cpuAtStart = preempted ? machine.cpuTime() : -1;
    }

    private long presentOccasion() {
        return preempted ? machine.runningSince() : machine.detachments();
    }

    private boolean continues() {
        if (presentOccasion() != occasion || !fiber.isMountedOn(machine)) return false;
        return preempted || (machine.processor() == null && !machine.isPreempted());
    }

    /** Merges the goroutine's next preemption into this stall if it is in the same run on the M. Returns true if so. */
    boolean absorbs(WatchedStall next) {
        if (next.machine != machine || next.occasion != occasion) return false;
        uncounted++;
        length = cpuAtStart < 0 ? length + next.ranFor : Math.max(length, ranFor + next.cpuAtStart - cpuAtStart);
        return true;
    }

    /**
     * Charges the time since the last call to the code that the goroutine is in now. Returns true until the stall ends.
     */
    boolean follow(Ledger ledger) {
        long age = Clock.SYSTEM.now() - since;
        long cpu = machine.cpuTime();
        if (cpuAtStart < 0) cpuAtStart = cpu;
        long measured = preempted ? ranFor + (cpu - cpuAtStart) : age - (cpu - cpuAtStart);
        boolean continues = continues() && !(preempted && machine.isBlocked() && measured <= charged);
        if (continues) length = Math.max(length, measured);
        if (entry == null || (continues && preempted && length > charged)) {
            List<StackTraceElement> found = presentStack();
            if (found.isEmpty() && entry == null && preempted && !fiber.isDone() && age < STACK_PATIENCE) return true;
            if (entry == null || !found.isEmpty()) {
                stack = found;
                entry = ledger.entryFor(preempted, found);
            }
        }
        ledger.charge(entry, uncounted, length - charged, length);
        if ((preempted ? uncounted > 0 : !continues) && Flight.isRecorderUp()) {
            Flight.stalled(goroutine.id(), preempted, length, stack);
        }
        uncounted = 0;
        charged = length;
        return continues;
    }

    /** Empty if it cannot be taken, or would be that of some later code. */
    private List<StackTraceElement> presentStack() {
        StackTraceElement[] frames = preempted || continues() ? Stacks.ifMounted(fiber.thread()) : null;
        return frames != null && (preempted || continues()) ? Frames.trimmed(frames) : List.of();
    }
}
