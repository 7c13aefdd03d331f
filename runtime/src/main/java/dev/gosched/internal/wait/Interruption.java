package dev.gosched.internal.wait;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An interrupt that applies to one call, and is cleared when that call ends. A thread has only one interrupt status, so
 * the status stays set if an enclosing call was interrupted too, or the whole goroutine was cancelled.
 */
public final class Interruption {
    /** The threads that are in an interrupted call. */
    private static final Map<Thread, Claims> INTERRUPTED = new ConcurrentHashMap<>();

    /** Why a thread's status is set: the number of interrupted calls, and whether it must stay set after they end. */
    private record Claims(int calls, boolean lasting) {
        Claims plus(Claims other) {
            return new Claims(calls + other.calls, lasting);
        }
    }

    private final Thread thread = Thread.currentThread();

    // A virtual thread locks itself, as interruptForGood does. A platform thread does not, since user code may hold its
    // monitor.
    private final Object lock = thread.isVirtual() ? thread : this;

    private boolean fired;
    private boolean ended;

    /** Interrupts a goroutine permanently: the end of an interrupted call will not clear the status. */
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
