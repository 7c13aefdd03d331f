package dev.gosched.internal.wait;

import dev.gosched.internal.sched.Fiber;

/** The guard of a mutex, which remembers who locked the mutex last so that a dump can name a cycle. */
public final class OwnedLock extends WaitLock {
    private long locker;

    /** For the thread that has just locked the mutex. */
    public void noteLocker() {
        Fiber fiber = Fiber.current();
        locker = fiber == null ? 0 : fiber.goroutine().id();
    }

    /** A goroutine's id, or 0 for any other thread. A hint. */
    public long locker() {
        return locker;
    }
}
