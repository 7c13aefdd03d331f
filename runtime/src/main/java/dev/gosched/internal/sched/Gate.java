package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.release.Release;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.os.ProcessFence;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.queue.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Keeps sysmon from taking an M's P, and the freezer from stopping its G, in the middle of scheduler code. The M is
 * <em>inside</em> its gate while it uses its P or holds a spin lock. Another thread can <em>claim</em> the gate only
 * while the M is outside, and the M cannot enter until the claim ends.
 *
 * <p>This is Dekker's protocol: the M stores its depth and loads the signals, and the other thread stores a signal and
 * loads the depth. The M enters millions of times a second and claims are rare, so where the OS allows it the claiming
 * thread runs the memory fence for both ({@link ProcessFence}).
 */
final class Gate extends Padded {
    private static final int CLAIMED = 2;

    /** The M has no P, so its G should yield at its next channel operation, select or spawn. */
    static final int DETACHED = 4;

    /** The M has a {@link Director}, so its G yields at every such point. */
    static final int DIRECTED = 128;

    private static final VarHandle DEPTH = Handles.field(MethodHandles.lookup(), "depth", int.class);
    private static final VarHandle SIGNALS = Handles.field(MethodHandles.lookup(), "signals", int.class);

    // A G stays inside for nanoseconds. An M that stays longer is looking for work, or the OS has descheduled it.
    private static final int CLAIM_SPINS = 100;

    private int depth;
    private volatile int signals;

    /** How many times the M has entered. Other threads may read a stale value. */
    long entries;

    // For the M

    /** Enters the gate. Returns false if a signal is raised, and the caller must then call {@link #settle}. */
    boolean tryEnter() {
        if (Release.UNMOUNTS_FOR_CLASS_INITIALISATION) Carrier.pin(); // any first use of a class could unmount the G
        DEPTH.setOpaque(this, depth + 1);
        entries++;
        if (!ProcessFence.coversAllThreads()) VarHandle.fullFence();
        return signals == 0;
    }

    /** Completes an entry by waiting for any claim to end. Returns false for a nested entry, which needs no wait. */
    boolean settle() {
        if (depth > 1) return false;
        while (has(CLAIMED)) {
            DEPTH.setRelease(this, 0);
            for (int attempts = 0; has(CLAIMED); attempts++) Backoff.pause(attempts);
            DEPTH.setOpaque(this, 1); // the same access mode as in tryEnter, since linking another would need memory
            VarHandle.fullFence();
        }
        return true;
    }

    /** Whether the M's current entry is not nested in another. */
    boolean isOutermost() {
        return depth == 1;
    }

    void exit() {
        DEPTH.setRelease(this, depth - 1); // pairs with the load in tryClaim
        if (Release.UNMOUNTS_FOR_CLASS_INITIALISATION) Carrier.unpin();
    }

    /** Resets the depth after an exception has escaped to the M's loop, which then enters again. */
    void recover() {
        depth = 0;
    }

    // For other threads

    /** Claims the gate, which keeps the M outside until {@link #endClaim}. Fails if it is inside or already claimed. */
    boolean tryClaim() {

        if (((int) SIGNALS.getAndBitwiseOr(this, CLAIMED) & CLAIMED) != 0) return false;
        boolean outside = false;
        try {
            outside = ProcessFence.run() && isOutsideSoon();
            return outside;
        } finally {
            if (!outside) endClaim(); // this also runs if linking the code above ran out of memory
        }
    }

    private boolean isOutsideSoon() {
        for (int spins = 0; spins < CLAIM_SPINS; spins++) {
            if ((int) DEPTH.getVolatile(this) == 0) return true;
            Thread.onSpinWait();
        }
        return false;
    }

    void endClaim() {
        clear(CLAIMED);
    }

    boolean isClaimed() {
        return has(CLAIMED);
    }

    // For both

    boolean has(int signal) {
        return (signals & signal) != 0;
    }

    void raise(int signal) {
        SIGNALS.getAndBitwiseOr(this, signal);
    }

    void clear(int signal) {
        SIGNALS.getAndBitwiseAnd(this, ~signal);
    }
}
