package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.VThread;
import dev.gosched.internal.sched.queue.GlobalRunQueue.Stranded;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The virtual thread of one goroutine, which ends with it. gosched makes one when the goroutine first runs, or else
 * <em>adopts</em> a plain virtual thread that other code started.
 */
public final class Fiber extends VThread implements Stranded<Goroutine> {

    static {
        Jdk.linkEarly(StandIn.class);
    }

    final Scheduler scheduler;
    final Waiter waiter;

    /** The code of an adopted thread. */
    private final @Nullable Runnable adoptedTask;

    private final Goroutine goroutine;

    /** Set while its G is locked to its M. */
    volatile @Nullable ThreadLock threadLock;

    /** Roughly when it last left an M, on the scheduler's clock. */
    long stoppedAt;

    // Guarded by the waiter's monitor.
    private @Nullable FiberList list;
    private boolean unlisted;

    // Guarded by the list.
    @Nullable
    Fiber previousListed;

    @Nullable
    Fiber nextListed;

    // Guarded by the global queue.
    private @Nullable Stranded<Goroutine> nextStranded;

    private Fiber(Scheduler scheduler, Goroutine goroutine) {
        super(scheduler.pool, scheduler.settings.directSwitch());
        this.scheduler = scheduler;
        this.waiter = new Waiter(thread(), this);
        this.adoptedTask = null;
        this.goroutine = goroutine;
    }

    private Fiber(Scheduler scheduler, Runnable firstTask) {
        super(firstTask);
        this.scheduler = scheduler;
        this.waiter = new Waiter(thread(), this);
        this.adoptedTask = interpose();
        this.goroutine = new StandIn(this);
    }

    /** The fiber of the calling thread, or null if gosched does not schedule it. */
    public static @Nullable Fiber current() {
        return of(Thread.currentThread());
    }

    public static @Nullable Fiber of(Thread thread) {
        return (Fiber) VThread.of(thread);
    }

    /** Makes the thread of a G that is about to run for the first time. */
    static Fiber start(Scheduler scheduler, Goroutine g) {
        Fiber fiber = new Fiber(scheduler, g);
        Scope.THREADS.start(fiber.thread());
        g.fiber = fiber;
        return fiber;
    }

    static Fiber adopt(Scheduler scheduler, Runnable firstTask) {
        return new Fiber(scheduler, firstTask);
    }

    /** The G that it runs. */
    public Goroutine goroutine() {
        return goroutine;
    }

    public Waiter waiter() {
        return waiter;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public boolean isAdopted() {
        return adoptedTask != null;
    }

    public long stoppedAt() {
        return stoppedAt;
    }

    @Override
    public Goroutine strandedItem() {
        return goroutine;
    }

    @Override
    public @Nullable Stranded<Goroutine> nextStranded() {
        return nextStranded;
    }

    @Override
    public void setNextStranded(@Nullable Stranded<Goroutine> next) {
        nextStranded = next;
    }

    // The life of the thread

    @Override
    public void run() {
        try {
            if (adoptedTask != null) adoptedTask.run();
            else runGoroutine();
        } finally {
            ThreadLock lock = threadLock;
            if (lock != null) lock.abandon();
        }
    }

    private void runGoroutine() {
        try {
            FiberList home = goroutine.scope.localList();
            moveTo(home);
            if (goroutine.scope.isCancelled()) evictFrom(home);
            goroutine.run();
        } catch (Throwable failure) {
            try {
                goroutine.scope.failed(failure);
            } catch (Throwable noRoomToReport) {
                // Not even a stack trace could be printed. The thread must still leave its scope.
            }
        } finally {
            moveTo(null);
        }
    }

    void moveTo(@Nullable FiberList target) {
        synchronized (waiter) {
            if (list != null && !unlisted) list.remove(this);
            unlisted = false;
            list = target;
            if (target != null) target.add(this);
        }
    }

    /** Leaves its list, or comes back to it unless it has moved on; see {@link Unlisting}. */
    void setUnlisted(boolean value) {
        synchronized (waiter) {
            if (list == null || unlisted == value) return;
            if (value) list.remove(this);
            else list.add(this);
            unlisted = value;
        }
    }

    /** Interrupts the fiber for its scope's cancellation, unless it has moved on. */
    void evictFrom(FiberList cancelled) {
        synchronized (waiter) {
            if (list != cancelled) return;
            moveTo(Scope.ROOT.localList());
            thread().interrupt();
        }
    }

    // Parking and waking

    /** Like {@code LockSupport.park}, for the fiber's own thread. It does not fail for want of memory or stack. */
    void park() {
        if (prepareToPark()) finishPark(leave());
    }

    /** False if the park is over already. */
    private boolean prepareToPark() {
        if (takesPermit()) return false;
        if (threadLock != null || !mayLeaveDirectly()) {
            parkThroughJdk();
            return false;
        }
        beginPark();
        return true;
    }

    private void finishPark(boolean left) {
        if (left) return;
        stay();
        parkInPlace();
    }

    private void parkThroughJdk() {
        if (scheduler.director != null) scheduler.director.beforePark();
        try {
            if (threadLock != null) parkInPlace();
            else LockSupport.park();
        } catch (StackOverflowError tooDeepToSave) {
            parkInPlace();
        }
    }

    /** Blocks the M, for a thread that is pinned or whose stack cannot be saved, and lets another M have the P. */
    private void parkInPlace() {
        Carrier.pin();
        try {
            Caller.beforeBlocking();
            LockSupport.park();
        } finally {
            Carrier.unpin();
        }
        Caller.checkpoint();
    }

    /** Lets other goroutines run, unless the thread is pinned or its stack cannot be saved. */
    void yieldNow() {
        if (threadLock == null && mayLeaveDirectly()) {
            beginYield();
            if (!leave()) stay();
        } else {
            yieldThroughJdk();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private void yieldThroughJdk() {
        ThreadLock lock = threadLock;
        try {
            if (lock != null) lock.yieldNow();
            else Thread.yield();
        } catch (StackOverflowError | OutOfMemoryError cannotSaveTheStack) {
            // It runs on.
        }
    }

    /** Like {@code LockSupport.unpark}. If the look at the state is stale, the M that finds the entry unparks it. */
    void wake() {
        if (scheduler.settings.directSwitch() && isParked()) {
            scheduler.ready(goroutine);
            return;
        }
        unpark();
        Caller.switchPoint();
    }

    /** What a queue holds for an adopted thread, which runs its own code. */
    private static final class StandIn extends Goroutine {
        StandIn(Fiber fiber) {
            super(Scope.ROOT);
            this.fiber = fiber;
        }

        @Override
        protected void run() {
            throw new AssertionError("a stand-in has no code");
        }
    }
}
