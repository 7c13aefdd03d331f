package dev.gosched.testkit.internal.run;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** The line between a trial and the rest of the JVM: which pools and locks are the trial's own. */
final class Outside {
    /** The same on every machine, so that a seed means the same everywhere. */
    static final int COMMON_PARALLELISM = 3;

    private final Set<Object> madeInside = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private final Set<Actor> lockWaiters = new HashSet<>();
    private @Nullable ForkJoinPool commonPool;

    void noteMadeInside(Object made) {
        madeInside.add(made);
    }

    boolean wasMadeInside(Object object) {
        return madeInside.contains(object);
    }

    /** What the trial uses in place of the JVM's common pool. */
    ForkJoinPool commonPool() {
        if (commonPool == null) {
            ForkJoinPool made = new ForkJoinPool(COMMON_PARALLELISM);
            madeInside.add(made);
            if (commonPool == null) commonPool = made; // making it is a switch point, so another actor may be first
        }
        return commonPool;
    }

    static boolean isJdkLock(@Nullable Object blocker) {
        Class<?> owner = blocker == null ? null : blocker.getClass().getNestHost();
        return owner == ReentrantLock.class || owner == ReentrantReadWriteLock.class;
    }

    /** Whether an actor waits for a lock that an outside thread holds, such as a logger's. */
    boolean holdsLockFor(Collection<Actor> live) {
        for (Actor actor : lockWaiters) {
            AbstractOwnableSynchronizer lock = outsideLockAwaitedBy(actor);
            Thread owner = lock == null ? null : Stage.ownerOf(lock);
            if (owner != null && owner.isAlive() && !isActor(owner, live)) return true;
        }
        return false;
    }

    /** The same, counting locks whose holder is unknown. */
    boolean mayHoldLockFor(Collection<Actor> live) {
        for (Actor actor : live) {
            if (!actor.runnable && actor.thread().getState() == Thread.State.BLOCKED) return true;
            AbstractOwnableSynchronizer lock = outsideLockAwaitedBy(actor);
            if (lock != null && !isActor(Stage.ownerOf(lock), live)) return true;
        }
        return false;
    }

    /** Keeps track of the few actors that {@link #holdsLockFor} has to look at. */
    void afterStep(Actor actor) {
        if (actor.blocked && outsideLockAwaitedBy(actor) != null) lockWaiters.add(actor);
        else if (!lockWaiters.isEmpty()) lockWaiters.remove(actor);
    }

    private @Nullable AbstractOwnableSynchronizer outsideLockAwaitedBy(Actor actor) {
        Object blocker = LockSupport.getBlocker(actor.thread());
        return blocker instanceof AbstractOwnableSynchronizer lock && isJdkLock(lock) && !wasMadeInside(lock)
                ? lock
                : null;
    }

    private static boolean isActor(@Nullable Thread thread, Collection<Actor> live) {
        return live.stream().anyMatch(actor -> actor.identity() == thread);
    }
}
