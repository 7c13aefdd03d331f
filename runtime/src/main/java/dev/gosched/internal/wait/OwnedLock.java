package dev.gosched.internal.wait;

import dev.gosched.internal.sched.Fiber;

/** The internal lock of a mutex. It records who locked the mutex last, so that a dump can show a deadlock cycle. */
public final class OwnedLock extends WaitLock {
    private long locker;

    /** Records the calling thread, which has just locked the mutex. */
    public void noteLocker() {
        Fiber fiber = Fiber.current();
        locker = fiber == null ? 0 : fiber.goroutine().id();
    }

    /** The id of the goroutine that locked the mutex last, or 0 for any other thread. It may be stale. */
    public long locker() {
        return locker;
    }
}
