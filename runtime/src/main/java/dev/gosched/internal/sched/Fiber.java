package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.jvm.VThread;
import dev.gosched.internal.sched.queue.GlobalRunQueue.Stranded;
import dev.gosched.internal.sched.queue.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The virtual thread that a goroutine runs on. One that gosched made runs goroutine after goroutine, as Go reuses dead
 * Gs. One that it <em>adopted</em> is somebody's plain virtual thread, which stays one goroutine for life.
 */
public final class Fiber extends VThread implements Stranded<Goroutine> {
    private static final VarHandle IDLE = Handles.field(MethodHandles.lookup(), "idle", boolean.class);

    static {
        Jdk.linkEarly(StandIn.class);
    }

    final Scheduler scheduler;
    final Waiter waiter;

    /** The code of an adopted thread. */
    private final @Nullable Runnable adoptedTask;

    private boolean switchesDirectly;
    private Goroutine goroutine;

    // Set by the fiber as it enters a cache; whoever takes it out clears this, having given it a new G or none.
    private volatile boolean idle;

    /** Set while its G is locked to its M. */
    volatile @Nullable ThreadLock threadLock;

    /** Roughly when it last left an M, on the scheduler's clock. */
    long stoppedAt;

    // Guarded by the waiter's monitor, so that a cancellation cannot reach a goroutine of another scope.
    private @Nullable FiberList list;
    private boolean unlisted;

    // Guarded by the list.
    @Nullable
    Fiber previousListed;

    @Nullable
    Fiber nextListed;

    // Guarded by the global queue.
    private @Nullable Stranded<Goroutine> nextStranded;

    private Fiber(Scheduler scheduler, Goroutine first) {
        super(scheduler.pool);
        this.scheduler = scheduler;
        this.waiter = new Waiter(thread(), this);
        this.adoptedTask = null;
        this.switchesDirectly = scheduler.settings.directSwitch();
        this.goroutine = first;
    }

    private Fiber(Scheduler scheduler, Runnable firstTask) {
        super(firstTask);
        this.scheduler = scheduler;
        this.waiter = new Waiter(thread(), this);
        this.adoptedTask = interpose();
        this.switchesDirectly = scheduler.settings.directSwitch();
        this.goroutine = new StandIn(this);
    }

    /** The fiber of the calling thread, or null if gosched does not schedule it. */
    public static @Nullable Fiber current() {
        return of(Thread.currentThread());
    }

    public static @Nullable Fiber of(Thread thread) {
        return (Fiber) VThread.of(thread);
    }

    /** Finds a thread for a G that has not started. */
    static Fiber lendTo(Goroutine g, Processor p) {
        Fiber fiber = p.idleFibers.poll();
        if (fiber == null) {
            fiber = new Fiber(p.scheduler, g);
            Scope.THREADS.start(fiber.thread());
        }
        fiber.assign(g);
        IDLE.setRelease(fiber, false);
        return fiber;
    }

    /** A late waker may read the G at any moment and queue it, and an M must not then take it for unstarted. */
    private void assign(Goroutine g) {
        g.fiber = this;
        VarHandle.storeStoreFence();
        goroutine = g;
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

    public boolean isIdle() {
        return idle;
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
            else runGoroutines();
        } finally {
            switchesDirectly = false;
            ThreadLock lock = threadLock;
            if (lock != null) lock.abandon();
            prepareToEnd();
        }
    }

    private void runGoroutines() {
        try {
            Object listedIn = null;
            do {
                if (goroutine.scope.identity() != listedIn) moveTo(goroutine.scope.localList());
                listedIn = goroutine.scope.identity();
                if (goroutine.scope.isCancelled()) startCancelled();
                runGoroutine();
                reset();
            } while (takeNextGoroutine());
        } finally {
            moveTo(null);
        }
    }

    private void runGoroutine() {
        try {
            goroutine.run();
        } catch (Throwable failure) {
            try {
                goroutine.scope.failed(failure);
            } catch (Throwable noRoomToReport) {
                // Not even a stack trace could be printed. The fiber must still account for its G.
            }
        }
    }

    @Override
    protected void forgetName() {
        SchedulerListener listener = scheduler.listener;
        if (listener != null) {
            Machine m = Machine.enterOwn();
            listener.endsNamed(goroutine, thread().getName());
            m.gate.exit();
        }
        super.forgetName();
    }

    /** Takes over the P's next G if that has no thread, with no switch at all. Otherwise waits in the P's cache. */
    private boolean takeNextGoroutine() {
        Machine m = Machine.enterOwn();
        Processor p = m.processor();
        try {
            scheduler.ended(p, goroutine);
            if (p == null || threadLock != null) return false;
            Goroutine next = p.pollUnstarted();
            if (next != null) {
                assign(next);
                m.dispatch(p, next);
                return true;
            }
            if (!p.idleFibers.hasRoom()) return false;
            assign(new StandIn(this));
            IDLE.setRelease(this, true);
            p.idleFibers.add(this);
        } catch (OutOfMemoryError cannotBeCached) {
            return false;
        } finally {
            m.gate.exit();
        }
        while (idle) {
            park();
            if (thread().isInterrupted()) Thread.interrupted();
        }
        clearSignals();
        return !(goroutine instanceof StandIn);
    }

    /** Lets a fiber that was taken from a cache end. */
    void dismiss() {
        idle = false;
        unpark();
    }

    void moveTo(@Nullable FiberList target) {
        synchronized (waiter) {
            if (list != null && !unlisted) list.remove(this);
            unlisted = false;
            list = target;
            if (target != null) target.add(this);
            // A cancellation of the previous scope may have come between two goroutines.
            if (Thread.currentThread() == thread()) clearSignals();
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

    private void startCancelled() {
        moveTo(Scope.ROOT.localList());
        thread().interrupt();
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
        if (!enterGateToLeave()) {
            parkThroughJdk();
            return false;
        }
        beginPark();
        return true;
    }

    private void finishPark(boolean left) {
        if (!left) stay();
        Machine.own().gate.exit();
        if (!left) parkInPlace();
    }

    private void parkThroughJdk() {
        if (scheduler.director != null && !idle) scheduler.director.beforePark();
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
        if (enterGateToLeave()) {
            beginYield();
            if (!leave()) stay();
            Machine.own().gate.exit();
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

    /** Under the agent, the JDK calls this to leave the M: 1 if the thread left, 0 if pinned, -1 to go the JDK's way. */
    @Override
    public int getAsInt() {
        if (!StackRoom.isEnough()) return 0; // the JDK's way can crash the JVM on a full stack
        if (!enterGateToLeave()) return -1;
        boolean left = leave();
        Machine.own().gate.exit();
        return left ? 1 : 0;
    }

    /** False if the thread cannot leave directly. Otherwise it exits the gate of whichever M it comes back on. */
    private boolean enterGateToLeave() {
        Machine m = Machine.own();
        if (!switchesDirectly || threadLock != null || !isInnermostOn(m)) return false;
        if (isAdopted() && !scheduler.adoptedSwitchDirectly) return false;
        m.enterGate();
        return true;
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

    /** What a queue holds for an adopted thread, which runs its own code, or for an idle one, in which case its id is 0. */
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
