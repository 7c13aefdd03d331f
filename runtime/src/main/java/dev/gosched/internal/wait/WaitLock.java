package dev.gosched.internal.wait;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.Requirements;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Machine;

/**
 * The lock of a channel or another primitive, for any kind of thread. It keeps the holder inside its M's gate, so the
 * holder must run no user code and must not block.
 */
@SuppressWarnings("MustBeClosedChecker") // unlock closes the entry
public class WaitLock extends SpinLock {
    /** Every primitive creates a lock, so checking the JVM here gives them all the same clear error. */
    public WaitLock() {
        Requirements.check();
    }

    /**
     * Locks at the start of an operation. A stack that is nearly full overflows here, and a G that has lost its P
     * yields.
     */
    public final void lock() {
        StackRoom.check();
        lockToFinish();
    }

    /** Locks with no stack check, for a step that must not fail, such as leaving a queue or unlocking a mutex. */
    public final void lockToFinish() {
        Machine.enterOrYield();
        acquire();
    }

    public final void lockWithoutYielding() {
        Machine.enter();
        acquire();
    }

    public final void unlock() {
        release();
        Machine.exit();
    }

    /** A rank for {@link #acquireAs} that no other running thread has. The caller is inside its gate. */
    public static int rankOfCaller() {
        return 1 + (int) (Carrier.current().threadId() % (ANONYMOUS - 1));
    }

    /**
     * Takes this as one of several locks, in any order and perhaps twice. A thread waits only for a holder of higher
     * rank, so threads cannot deadlock.
     *
     * @return false if the caller must let go of the others, {@link #awaitFree}, and start again
     */
    public final boolean acquireAs(int rank) {
        for (int attempts = 0; ; attempts++) {
            int holder = holder();
            if (holder == FREE ? tryAcquire(rank) : holder == rank) return true;
            if (holder != FREE && holder < rank) return false;
            Backoff.pause(attempts);
        }
    }

    /** Does nothing unless it is held with that rank. */
    public final void releaseAs(int rank) {
        if (holder() == rank) release();
    }

    public final void awaitFree() {
        for (int attempts = 0; holder() != FREE; attempts++) Backoff.pause(attempts);
    }
}
