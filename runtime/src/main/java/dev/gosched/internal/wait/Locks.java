package dev.gosched.internal.wait;

import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.sched.Fiber;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds which locks threads wait for, and who holds them. The threads keep running, so an answer may be out of date.
 */
public final class Locks {
    private Locks() {}

    /** The lock that the thread is parked for, if it is an {@link OwnedLock} or one of the JDK's that has an owner. */
    public static @Nullable Object parkedFor(Thread thread) {
        if (LockSupport.getBlocker(thread) instanceof AbstractOwnableSynchronizer lock) return lock;
        Fiber fiber = Fiber.of(thread);
        Object waiter = fiber != null ? fiber.waiter : LockSupport.getBlocker(thread);
        return waiter instanceof Waiter ours
                        && ours.reason() == WaitReason.MUTEX
                        && ours.item() instanceof OwnedLock mutex
                ? mutex
                : null;
    }

    /** The holder of such a lock. The function finds a goroutine's thread by its id, or gives null. */
    public static @Nullable Thread holderOf(Object lock, Function<Long, @Nullable Thread> byId) {
        return lock instanceof OwnedLock mutex
                ? byId.apply(mutex.locker())
                : HeldLocks.ownerOf((AbstractOwnableSynchronizer) lock);
    }
}
