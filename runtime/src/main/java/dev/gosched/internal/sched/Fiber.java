package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.jvm.threads.VThread;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The virtual thread of one goroutine. gosched creates it when the goroutine first runs, and never reuses it. A plain
 * virtual thread that other code started is <em>adopted</em>: it gets a fiber and a G around it.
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

    /** This thread's {@code Waiter}, kept here so that only its first wait allocates. */
    public @Nullable Object waiter;

    /** The length of its last run that the preemptor timed. Only the preemptor uses this. */
    public long lastLongRun;

    // Sysmon samples this CPU time until the goroutine first asks for it. From then on, Ms measure it at every switch.
    private long cpuTime;
    private long cpuAtMount = UNTIMED;

    /** True while it waits in the netpoller. For observers. */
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
        goroutine.setThread(this);
    }

    /** Makes the thread of a G that is about to run for the first time. */
    static Fiber start(Scheduler scheduler, Goroutine g) {
        Fiber fiber = new Fiber(scheduler, g);
        g.start(fiber.thread());
        g.setThread(fiber);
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

    /** Null if the G has not started, and soon after it has ended. */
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

    /** For observers: {@link #cpuTime}, plus the current run on that M if the time is measured exactly. */
    public long cpuTimeOn(Machine m) {
        long atMount = cpuAtMount;
        long present = atMount == UNTIMED ? 0 : Math.max(m.cpuTime() - atMount, 0);
        return cpuTime + (isMountedOn(m) && cpuAtMount == atMount ? present : 0);
    }

    /** Adds the CPU time that its M has used since sysmon's last sample, unless the time is measured exactly. */
    public void addSample(long nanos) {
        if (cpuAtMount == UNTIMED) cpuTime += nanos;
    }

    boolean isTimed() {
        return cpuAtMount != UNTIMED;
    }

    /** Brings {@link #cpuTime} up to date, given the CPU time of its M. */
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

    /** Like {@code LockSupport.park}, for the fiber's own thread. It works even on a full heap or stack. */
    public void park() {
        if (prepareToPark() && !leave()) parkPinned();
    }

    /** Sets the thread's state to PARKING. Returns false instead if it had a permit, or has parked through the JDK. */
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

    /** Hands the P off and blocks the M, for a thread that is pinned or whose stack cannot be saved. */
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
            // The goroutine keeps running.
        }
    }

    /**
     * Like {@code LockSupport.unpark}, but it queues a parked thread without changing its state, which saves an atomic
     * operation. If the thread has woken meanwhile, the M that dequeues it fails to claim it, and unparks it instead.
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
