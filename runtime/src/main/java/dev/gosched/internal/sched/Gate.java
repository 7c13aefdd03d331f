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
 * <em>inside</em> while it uses its P or holds a spin lock. An outsider may <em>claim</em> the gate
 * only while the M is outside, and the M then waits at the gate until the claim ends.
 *
 * <p>This is Dekker's protocol: the M stores its depth and loads the signals, and the outsider stores a signal and loads
 * the depth. The M passes millions of times a second and outsiders come rarely, so where the system allows it the
 * outsider fences for both.
 */
final class Gate extends Padded {
    private static final int CLAIMED = 2;

    /** The M has no P, so its G should give way at its next channel operation, select or spawn. */
    static final int DETACHED = 4;

    /** The M has a {@link Director}, so its G gives way at every such point. */
    static final int DIRECTED = 128;

    private static final VarHandle DEPTH = Handles.field(MethodHandles.lookup(), "depth", int.class);
    private static final VarHandle SIGNALS = Handles.field(MethodHandles.lookup(), "signals", int.class);

    // A G is inside for nanoseconds. An M that stays longer is scheduling, or has lost its core.
    private static final int CLAIM_SPINS = 100;

    private int depth;
    private volatile int signals;

    /** How often the M has entered. A hint for others. */
    long entries;

    // For the M

    /** Steps inside. If this returns false, {@link #settle} must follow. */
    boolean tryEnter() {
        if (Release.UNMOUNTS_FOR_CLASS_INITIALISATION) Carrier.pin(); // any first use of a class could unmount the G
        DEPTH.setOpaque(this, depth + 1);
        entries++;
        if (!ProcessFence.coversAllThreads()) VarHandle.fullFence();
        return signals == 0;
    }

    /** Completes an entry by waiting out any claim. False if the M was inside already, so that nothing has changed. */
    boolean settle() {
        if (depth > 1) return false;
        while (has(CLAIMED)) {
            DEPTH.setRelease(this, 0);
            for (int attempts = 0; has(CLAIMED); attempts++) Backoff.pause(attempts);
            DEPTH.setOpaque(this, 1); // as in tryEnter: an access of a new kind would need memory to link
            VarHandle.fullFence();
        }
        return true;
    }

    /** Whether the caller is no deeper than one entry. */
    boolean isOutermost() {
        return depth == 1;
    }

    void exit() {
        DEPTH.setRelease(this, depth - 1); // pairs with the load in tryClaim
        if (Release.UNMOUNTS_FOR_CLASS_INITIALISATION) Carrier.unpin();
    }

    /** After a failure in the M's own loop, which is meant to be one entry deep. */
    void recover() {
        depth = 0;
    }

    // For outsiders

    /** True if the M is outside, where it stays until {@link #endClaim}. */
    boolean tryClaim() {

        if (((int) SIGNALS.getAndBitwiseOr(this, CLAIMED) & CLAIMED) != 0) return false;
        boolean outside = false;
        try {
            outside = ProcessFence.run() && isOutsideSoon();
            return outside;
        } finally {
            if (!outside) endClaim(); // also if there was no memory to link this code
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
