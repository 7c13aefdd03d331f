package dev.gosched.internal.preempt;

import dev.gosched.internal.queue.Ring;

/**
 * A long stretch of one goroutine's computing, as the {@link Policy} sees it. It ends when the goroutine parks, yields of
 * its own accord, blocks its thread or ends.
 */
abstract class Job extends Ring.Node {
    /** Only the policy changes this, under the lock of {@link Preemption}. */
    enum State {
        /** Not known to the policy yet. */
        NEW,
        /** It has a P. */
        RUNNING,
        /** It was preempted. It is frozen on its M, runs on there with no P, or has given way and has no M. */
        WAITING,
        /** It is over. One that waits can end too, by running on before it is frozen. */
        DONE;

        boolean leadsTo(State next) {
            return switch (this) {
                case NEW -> next == RUNNING;
                case RUNNING -> next == WAITING || next == DONE;
                case WAITING -> next == RUNNING || next == DONE;
                case DONE -> false;
            };
        }
    }

    private volatile State state = State.NEW;

    /** The CPU time that it has used. */
    long used;

    /** What is left of its present turn. */
    long turnLeft;

    /** Whether it has an M of its own, so that resuming it needs no other. */
    abstract boolean hasThread();

    final boolean isWaiting() {
        return state == State.WAITING;
    }

    final void become(State next) {
        assert state.leadsTo(next) : "a job cannot go from " + state + " to " + next;
        state = next;
    }
}
