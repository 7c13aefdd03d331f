package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.jvm.threads.VThread;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The virtual thread of one goroutine, which ends with it. gosched makes one when the goroutine first runs, or else
 * <em>adopts</em> a plain virtual thread that other code started.
 */
public final class Fiber extends VThread {
    private static final long UNTIMED = Long.MIN_VALUE;

    static {
        Jdk.linkEarly(Adopted.class);
    }

    private final Scheduler scheduler;
    private final Goroutine goroutine;

    /** Set while the G is locked to its M. */
    volatile @Nullable ThreadLock threadLock;

    /** Roughly when it last left an M, on the scheduler's clock. */
    long stoppedAt;

    /** Where the waiting mechanism keeps this thread's waiter, so that blocking allocates only once. */
    public @Nullable Object waiter;

    /** The preemptor's note of how long the last run that it timed was. */
    public long lastLongRun;

    // Sysmon samples its CPU time until it first asks for it. From then on its Ms read their clocks at each of its
    // switches.
    private long cpuTime;
    private long cpuAtMount = UNTIMED;

    /** Set by the poller while it waits there. For observers. */
    public boolean awaitsSocket;

    private Fiber(Scheduler scheduler, Goroutine goroutine) {
        super(scheduler.pool(), scheduler.settings().directSwitch());
        this.scheduler = scheduler;
        this.goroutine = goroutine;
    }

    private Fiber(Scheduler scheduler, Runnable firstTask) {
        super(firstTask);
        this.scheduler = scheduler;
        this.goroutine = new Adopted(interpose());
        goroutine.thread = this;
    }

    /** Makes the thread of a G that is about to run for the first time. */
    static Fiber start(Scheduler scheduler, Goroutine g) {
        Fiber fiber = new Fiber(scheduler, g);
        g.start(fiber.thread());
        g.thread = fiber;
        return fiber;
    }

    /** Makes a goroutine of a plain virtual thread, given the task that the JDK submitted to start it. */
    public static Goroutine adopt(Scheduler scheduler, Runnable firstTask) {
        return new Fiber(scheduler, firstTask).goroutine;
    }

    /** The fiber of the calling thread, or null if gosched does not schedule it. */
    public static @Nullable Fiber current() {
        return of(Thread.currentThread());
    }

    public static @Nullable Fiber of(Thread thread) {
        return (Fiber) VThread.of(thread);
    }

    /** Null if the G has not started. */
    public static @Nullable Fiber of(Goroutine g) {
        return (Fiber) g.thread;
    }

    public Goroutine goroutine() {
        return goroutine;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public boolean isAdopted() {
        return goroutine instanceof Adopted;
    }

    /** Whether a {@link Director} decides when it runs. */
    public boolean isDirected() {
        return scheduler.director() != null;
    }

    public long stoppedAt() {
        return stoppedAt;
    }

    /** The CPU time that it is known to have used, in nanoseconds. */
    public long cpuTime() {
        return cpuTime;
    }

    /** For observers: the same, with the present run on that M if the fiber is timed. */
    public long cpuTimeOn(Machine m) {
        long atMount = cpuAtMount;
        long present = atMount == UNTIMED ? 0 : Math.max(m.cpuTime() - atMount, 0);
        return cpuTime + (isMountedOn(m) && cpuAtMount == atMount ? present : 0);
    }

    /** For sysmon, which has found the fiber on an M that has used this much since the last look. */
    public void addSample(long nanos) {
        if (cpuAtMount == UNTIMED) cpuTime += nanos;
    }

    boolean isTimed() {
        return cpuAtMount != UNTIMED;
    }

    /** Brings {@link #cpuTime} up to date, given that of the M. */
    void readClock(long cpuOfM, boolean wasRunning) {
        if (wasRunning && isTimed()) cpuTime += cpuOfM - cpuAtMount;
        cpuAtMount = cpuOfM;
    }

    @Override
    public void run() {
        try {
            goroutine.run();
        } finally {
            ThreadLock lock = threadLock;
            if (lock != null) lock.abandon();
        }
    }

    /** Like {@code LockSupport.park}, for the fiber's own thread. It does not fail for want of memory or stack. */
    public void park() {
        if (prepareToPark() && !leave()) parkPinned();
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

    private void parkThroughJdk() {
        Director director = scheduler.director();
        if (director != null) director.beforePark();
        try {
            if (threadLock != null) parkPinned();
            else LockSupport.park();
        } catch (StackOverflowError tooDeepToSave) {
            parkPinned();
        }
    }

    /** Blocks the M, for a thread that is pinned or whose stack cannot be saved, and lets another M have the P. */
    private void parkPinned() {
        stay();
        Carrier.pin();
        try {
            Machine.beforeBlocking();
            LockSupport.park();
        } finally {
            Carrier.unpin();
        }
        Machine.checkpoint();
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
        } catch (VirtualMachineError cannotSaveTheStack) {
            // It runs on.
        }
    }

    /**
     * Like {@code LockSupport.unpark}, but a parked thread is only queued, which spares the waker an atomic operation. If it
     * has woken meanwhile, the M that finds the entry cannot claim it and unparks it instead.
     */
    public void wake() {
        if (switchesDirectly() && isParked()) {
            scheduler.ready(goroutine);
            return;
        }
        unpark();
        Director.switchPoint();
    }

    /** The G of an adopted thread. */
    private static final class Adopted extends Goroutine {
        private final Runnable task;

        Adopted(Runnable task) {
            this.task = task;
        }

        @Override
        protected void run() {
            task.run();
        }
    }
}
