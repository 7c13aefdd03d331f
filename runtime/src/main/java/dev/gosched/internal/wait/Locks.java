package dev.gosched.internal.wait;

import dev.gosched.internal.jvm.threads.HeldLocks;
import dev.gosched.internal.sched.Fiber;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which locks threads wait for, and who holds them. It is all read while they run, so it is only a hint. */
public final class Locks {
    private Locks() {}

    /** The lock with an owner that the thread is parked for: one of the JDK's, or an {@link OwnedLock}. */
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
