package dev.gosched.internal.queue;

import dev.gosched.internal.jvm.Backoff;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A lock for a few instructions. Waiting for it never unmounts a virtual thread, and its holder must not block. A
 * goroutine takes one only inside its M's gate, so a holder is never frozen.
 */
public class SpinLock {
    private static final VarHandle HOLDER = Handles.field(MethodHandles.lookup(), "holder", int.class);

    protected static final int FREE = 0;

    /** The value of {@code holder} when the lock was taken by itself, and not as one of several. */
    protected static final int ANONYMOUS = Integer.MAX_VALUE;

    private volatile int holder;

    public final void acquire() {
        if (!tryAcquire(ANONYMOUS)) acquireContended();
    }

    private void acquireContended() {
        for (int attempts = 0; holder != FREE || !tryAcquire(ANONYMOUS); attempts++) Backoff.pause(attempts);
    }

    public final void release() {
        HOLDER.setRelease(this, FREE);
    }

    protected final boolean tryAcquire(int mark) {
        return HOLDER.compareAndSet(this, FREE, mark);
    }

    protected final int holder() {
        return holder;
    }
}
