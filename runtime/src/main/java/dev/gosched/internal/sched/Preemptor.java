package dev.gosched.internal.sched;

import dev.gosched.internal.group.Group;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes Ps away from goroutines, and keeps those goroutines until they may continue. {@link #NONE} never preempts. */
public interface Preemptor {
    Preemptor NONE = new Preemptor() {};

    /**
     * Its gauges and totals.
     *
     * @param waiting preempted goroutines that wait for a P
     * @param deferred goroutines in its backlog
     * @param oldestWait for how many nanoseconds the oldest runnable goroutine has been waiting, in any queue
     * @param frozen how many of the preempted are stopped on their Ms
     * @param freezes whether a preempted goroutine is stopped, or only loses its P
     */
    record Figures(int waiting, int deferred, long oldestWait, int frozen, long timesFrozen, boolean freezes) {}

    /** Whether it has a goroutine that an idle P should run. */
    default boolean hasWork() {
        return false;
    }

    /** Whether the goroutine that it would run next is of a group that has had more of its share than this one. */
    default boolean hasOnlyWorkAheadOf(Group group) {
        return false;
    }

    /**
     * Returns a goroutine for the M to run. Returns null if there is none, or if it has passed the M's P to a preempted
     * goroutine that is still on its own M.
     */
    default @Nullable Goroutine next(Machine.Entry inside) {
        return null;
    }

    /**
     * Called for each dequeued G while {@link Processor#SCREEN} is set. Returns true if it has put the G in its
     * backlog.
     */
    default boolean defers(Goroutine g, Processor p) {
        return false;
    }

    /**
     * Called after {@code reportNextStop}, when the M's G has left that M or is about to block it.
     *
     * @return true if the preemptor keeps the G, which it does when the G yielded because it was preempted
     */
    default boolean stopped(Machine m, boolean yielded) {
        return false;
    }

    /** Whether every P has a long job, and one of them would give way to the run queues, a timer or a socket. */
    default boolean mayCutIn() {
        return false;
    }

    /** For an idle M that has seen such work: tries to take the P of that job and make it idle. */
    default void cutIn() {}

    /** Called when a P leaves the idle list. {@code last} is true if no idle P remains. */
    default void becameBusy(boolean last) {}

    /** Has another thread queue a woken G, for a caller with almost no stack left. False if it has no such thread. */
    default boolean readyLater(Goroutine g) {
        return false;
    }

    default Figures figures() {
        return new Figures(0, 0, 0, 0, 0, false);
    }

    /** Adds the goroutines that it keeps and that are on no M. */
    default void copyQueuedTo(List<Goroutine> queued) {}
}
