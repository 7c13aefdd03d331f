package dev.gosched.internal.wait;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An interrupt that is meant for one call, and is taken back when that call ends. A thread has only one interrupt status,
 * so it is set again if it also stands for something else: an enclosing call, or the cancellation of the whole goroutine.
 */
public final class Interruption {
    /** The threads that are in an interrupted call. */
    private static final Map<Thread, Claims> INTERRUPTED = new ConcurrentHashMap<>();

    /** Why a thread's status is set: for so many nested calls, and perhaps for good. */
    private record Claims(int calls, boolean lasting) {
        Claims plus(Claims other) {
            return new Claims(calls + other.calls, lasting);
        }
    }

    private final Thread thread = Thread.currentThread();

    // Shared with interruptForGood, which only goroutines get. The monitor of a platform thread may be in the user's
    // hands.
    private final Object lock = thread.isVirtual() ? thread : this;

    private boolean fired;
    private boolean ended;

    /** Interrupts a goroutine so that no call that is ending takes the interrupt back. */
    public static void interruptForGood(Thread goroutine) {
        synchronized (goroutine) {
            Claims claims = INTERRUPTED.get(goroutine);
            if (claims != null) INTERRUPTED.put(goroutine, new Claims(claims.calls, true));
            goroutine.interrupt();
        }
    }

    /** Interrupts the thread that made this, unless the call has ended. It is called at most once. */
    public void fire() {
        synchronized (lock) {
            if (ended) return;
            INTERRUPTED.merge(thread, new Claims(1, thread.isInterrupted()), Claims::plus);
            fired = true;
            thread.interrupt();
        }
    }

    /** Called once, by the thread that made this, as the call ends. */
    public void end() {
        synchronized (lock) {
            ended = true;
            if (!fired) return;
            Thread.interrupted();
            Claims left = INTERRUPTED.merge(thread, new Claims(-1, false), Claims::plus);
            if (left.calls == 0) INTERRUPTED.remove(thread, left);
            if (left.calls > 0 || left.lasting) thread.interrupt();
        }
    }

    /** For the thread that made this, after {@link #end}. */
    public boolean hasFired() {
        return fired;
    }
}
