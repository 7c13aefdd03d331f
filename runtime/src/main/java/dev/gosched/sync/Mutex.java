package dev.gosched.sync;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.wait.OwnedLock;
import dev.gosched.internal.wait.WaitNode;
import dev.gosched.internal.wait.WaitQueue;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Go's mutex. It has no owner and is not reentrant: any thread may unlock it, and locking it twice waits for ever.
 *
 * <p>A woken waiter normally competes with newcomers, which is fast. Once one has waited for over a millisecond, the lock
 * is <em>starving</em>, and passes straight from each holder to the oldest waiter until the waits are short again.
 */
public final class Mutex extends AbstractLock {
    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

    private static final int LOCKED = 1;

    /** The queue may have waiters. Changed only under the guard. */
    private static final int QUEUED = 2;

    /** A woken waiter is on its way, so unlocking need not wake another. */
    private static final int WOKEN = 4;

    /** Implies LOCKED and QUEUED. */
    private static final int STARVING = 8;

    private static final long STARVATION_NANOS = 1_000_000;
    private static final int SPINS = 4;
    private static final int PAUSES_PER_SPIN = 30;

    // What a waiter is given when the lock itself is passed to it.
    private static final Object OWNERSHIP = new Object();

    private final OwnedLock guard = new OwnedLock();
    private final WaitQueue waiters = new WaitQueue();
    private volatile int state;

    /** An unlocked mutex. */
    public Mutex() {}

    /** Fails if the mutex is locked or starving. */
    @Override
    public boolean tryLock() {
        StackRoom.check(); // for the unlock
        Director.switchPoint();
        for (int seen; ((seen = state) & LOCKED) == 0; ) {
            if (STATE.compareAndSet(this, seen, seen | LOCKED)) return acquired();
        }
        return false;
    }

    /**
     * Unlocks it, whoever locked it.
     *
     * @throws IllegalMonitorStateException if the mutex is not locked
     */
    @Override
    public void unlock() {
        Director.switchPoint();
        int seen = state;
        if (!mayJustUnlock(seen) || !STATE.compareAndSet(this, seen, seen - LOCKED)) unlockSlowly();
    }

    private boolean acquired() {
        guard.noteLocker();
        return true;
    }

    private static boolean mayJustUnlock(int state) {
        return state == LOCKED || (state & (LOCKED | WOKEN | STARVING)) == (LOCKED | WOKEN);
    }

    @Override
    boolean lockSlowly(long deadline, boolean interruptible) {
        Clock clock = Caller.clock();
        long start = NEVER;
        boolean woken = false;
        boolean starving = false;
        while (true) {
            spinWhileLocked();
            if (!woken && tryLock()) return true;
            Waiter waiter = lockOrJoin(woken, starving);
            if (waiter == null) return acquired();
            if (!woken) start = clock.now();
            if (!waiters.await(waiter, guard, deadline, interruptible)) return false;
            starving = clock.now() - start > STARVATION_NANOS;
            if (waiter.takeItem() == OWNERSHIP) {
                if (!starving) STATE.getAndBitwiseAnd(this, ~STARVING);
                return acquired();
            }
            woken = true;
        }
    }

    private void spinWhileLocked() {
        for (int spin = 0; spin < SPINS && (state & (LOCKED | STARVING)) == LOCKED && Caller.canSpin(); spin++) {
            for (int i = 0; i < PAUSES_PER_SPIN; i++) Thread.onSpinWait();
        }
    }

    /** Null if the caller now has the lock. A woken waiter that lost goes back to the front. */
    private @Nullable Waiter lockOrJoin(boolean woken, boolean starving) {
        guard.lockToFinish(); // tryLock has checked the stack, and a woken waiter must clear its mark
        try {
            while (true) {
                int seen = state;
                boolean free = (seen & LOCKED) == 0;
                int wanted = (woken ? seen & ~WOKEN : seen) | (free ? LOCKED : starving ? QUEUED | STARVING : QUEUED);
                if (!STATE.compareAndSet(this, seen, wanted)) continue;
                if (free) return null;
                return woken ? waiters.joinFront(WaitReason.MUTEX, guard) : waiters.join(WaitReason.MUTEX, guard);
            }
        } finally {
            guard.unlock();
        }
    }

    private void unlockSlowly() {
        guard.lockToFinish();
        int seen = state;
        boolean wakes = (seen & LOCKED) != 0 && !mayJustUnlock(seen);
        WaitNode next = wakes ? waiters.claimFirst() : null;
        boolean handsOver = next != null && (seen & STARVING) != 0;
        int cleared = (handsOver ? 0 : LOCKED) | (waiters.isEmpty() ? QUEUED | STARVING : 0);
        int set = next != null && !handsOver ? WOKEN : 0;
        while ((seen & LOCKED) != 0 && !STATE.compareAndSet(this, seen, (seen & ~cleared) | set)) seen = state;
        guard.unlock();

        if (next != null) next.complete(handsOver ? OWNERSHIP : null);
        else if ((seen & LOCKED) == 0) throw new IllegalMonitorStateException("unlock of unlocked mutex");
        if (handsOver) Caller.yieldToFinish(); // nobody can use the lock until its new holder has run
    }
}
