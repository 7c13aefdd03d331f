package dev.gosched.internal.preempt;

import dev.gosched.internal.queue.Ring;
import org.jspecify.annotations.Nullable;

/**
 * A long stretch of one goroutine's computing, or one that is expected to be long, as the {@link Policy} sees it. It
 * ends when the goroutine parks, yields voluntarily, blocks its thread or ends. {@link Line} explains the terms used
 * here.
 */
abstract class Job extends Ring.Node {
    /** Only its {@link Line} changes this, under the lock of {@link Preemption}. */
    enum State {
        /** Not known to the policy yet. */
        NEW,
        /** It is in the backlog. It has not begun, so it holds no M and has allocated nothing. */
        DEFERRED,
        /** It has a P. */
        RUNNING,
        /** It was preempted. It is frozen on its M, or still runs there without a P, or has yielded and has no M. */
        WAITING,
        /** It is over. A waiting job can also end, if it gets that far before it is frozen. */
        DONE;

        boolean leadsTo(State next) {
            return switch (this) {
                case NEW -> next == DEFERRED || next == RUNNING;
                case DEFERRED -> next == RUNNING;
                case RUNNING -> next == WAITING || next == DONE;
                case WAITING -> next == RUNNING || next == DONE;
                case DONE -> false;
            };
        }
    }

    private static final int YOUNG_SLICES = 12;

    private volatile State state = State.NEW;

    /** The group whose line it is in. */
    final Share share;

    /** Its position among the jobs of its line, in the order in which they began. */
    long order;

    /** The CPU time that it has used. */
    long used;

    /** The CPU time left in its turn, during which no other job of its line takes its P. */
    long turnLeft;

    /**
     * Whether it is no longer expected to finish, because it has run for very long, or no job of its line has finished
     * for long.
     */
    boolean isEndless;

    /** Whether it holds a lock that another thread waits for. */
    boolean isWanted;

    /** Whether it began as short work, ahead of jobs that were in the backlog. */
    boolean hasPassedBacklog;

    /** When it was last deferred or preempted. */
    long waitingSince;

    /** The bytes that it has allocated, and how many collections there had been when it began. */
    long allocated;

    long collectionsBefore;

    /** The list of its line that it waits in, if any. */
    @Nullable
    Ring<Job> place;

    Job(Share share) {
        this.share = share;
    }

    /** Whether it has an M of its own, so that resuming it needs no other. */
    abstract boolean hasThread();

    /** Whether its goroutine had run before this job. */
    abstract boolean hasStarted();

    final State state() {
        return state;
    }

    final boolean isWaiting() {
        return state == State.WAITING;
    }

    /** Whether this waiting job may well end soon. It is taken to have run for all of its present wait. */
    final boolean isYoung(long now, long slice) {
        return used + now - waitingSince < YOUNG_SLICES * slice;
    }

    final void become(State next) {
        assert state.leadsTo(next) : "a job cannot go from " + state + " to " + next;
        state = next;
    }
}
