package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.OsThread;
import dev.gosched.internal.jvm.VThread;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import dev.gosched.internal.sched.queue.IdleProtocol;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An M: an OS thread that runs goroutines while it holds a P. Its own loop runs inside its {@link Gate}; user code, and
 * JDK code that could block, runs outside, where the P may be taken at any moment.
 */
public final class Machine extends Carrier {
    private static final long FAILURE_PAUSE_NANOS = 50_000_000;

    final Scheduler scheduler;
    final Gate gate = new Gate();
    final IdleProtocol.Worker<Processor> worker = new IdleProtocol.Worker<>(this, true);
    final WorkFinder finder;
    final Netpoller.Turn pollingTurn = new Netpoller.Turn();
    private final int number;
    long randomState = System.nanoTime();

    // Written by the M inside its gate, by the holder of a claim, or, while the M is preempted, under the hogs' lock.
    private volatile @Nullable Processor processor;
    private @Nullable Processor lastProcessor;
    private int detachments;

    /** Its place among the preempted, while its G waits there still mounted. */
    volatile HogQueue.@Nullable Hog hog;

    /** Whether a G ended while locked to it. The OS thread may be in any state, so it runs no other G. */
    boolean tainted;

    /** Null until the thread has started. */
    volatile @Nullable OsThread os;

    /** For sysmon: this M's processor time when it was first seen running with no P, or 0. */
    long strayingSince;

    /** For the tracer, which uses it only on this M. */
    public @Nullable Object traceBuffer;

    Machine(Scheduler scheduler, int number, Processor first) {
        super(scheduler.pool, "gosched-M".concat(Integer.toString(number)));
        this.scheduler = scheduler;
        this.number = number;
        this.finder = new WorkFinder(this);
        this.lastProcessor = first;
    }

    /** The M that runs the caller, or null. Ask again after anything that can unmount a virtual thread. */
    public static @Nullable Machine current() {
        return Carrier.current() instanceof Machine m ? m : null;
    }

    /** For a caller that is on a fiber. */
    static Machine own() {
        return (Machine) Carrier.current();
    }

    public int number() {
        return number;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** Stable only inside the gate. */
    public @Nullable Processor processor() {
        return processor;
    }

    /** How often it has given up or lost a P. For observers. */
    public int detachments() {
        return detachments;
    }

    /** Whether its G waits among the hogs. */
    public boolean isPreempted() {
        return hog != null;
    }

    /** The fiber that it is running. Racy unless the M is the caller's, or its gate is claimed. */
    public @Nullable Fiber mounted() {
        return (Fiber) VThread.on(this);
    }

    /** A linear congruential generator, of which only the high bits are any good. */
    int random(int bound) {
        randomState = randomState * 6364136223846793005L + 1442695040888963407L;
        return (int) (((randomState >>> 32) * bound) >>> 32);
    }

    // The gate

    /** Enters the gate of the caller's M, if it is on one. The caller must not block or unmount before {@link #exit}. */
    public static @Nullable Machine enter() {
        Machine m = current();
        if (m != null) m.enterGate();
        return m;
    }

    static Machine enterOwn() {
        Machine m = own();
        m.enterGate();
        return m;
    }

    /** Like {@link #enter}, but a G that has lost its P or outrun its slice gives way first. */
    public static @Nullable Machine enterOrYield() {
        Machine m = current();
        return m == null || m.gate.tryEnter() ? m : m.heedSignals();
    }

    public static void exit(@Nullable Machine m) {
        if (m != null) m.gate.exit();
    }

    void enterGate() {
        if (!gate.tryEnter()) finishEntry();
    }

    private void finishEntry() {
        // The hog is read first: whoever resumes one gives the P and then clears it.
        if (gate.settle() && hog == null && processor == null) {
            Processor p = scheduler.idle.tryAcquire(lastProcessor);
            if (p != null) attach(p);
        }
    }

    private Machine heedSignals() {
        finishEntry();
        Fiber fiber =
                gate.isOutermost() && gate.has(Gate.DETACHED | Gate.YIELD | Gate.DIRECTED) ? Fiber.current() : null;
        if (fiber == null) return this;
        gate.exit();
        fiber.yieldNow();
        return enterOwn();
    }

    // Holding a P

    void attach(Processor p) {
        p.handTo(this);
        gate.clear(Gate.DETACHED | Gate.YIELD);
        processor = p; // last, since the M may be running and give it up again at once
    }

    /** Gives up the P, and returns it. */
    @Nullable
    Processor detach() {
        Processor p = processor;
        if (p == null || gate.has(Gate.DIRECTED)) return null;
        gate.raise(Gate.DETACHED);
        processor = null;
        lastProcessor = p;
        detachments++;
        p.handTo(null);
        return p;
    }

    /** Tells the watcher of timers that were armed on the way to parking, which is left as late as possible. */
    private void announceTimers() {
        Processor p = processor;
        if (p != null) scheduler.idle.wakeBy(p.timers.earliest());
    }

    // The loop

    @Override
    public void run() {
        gate.tryEnter();
        if (lastProcessor != null) attach(lastProcessor);
        try {
            if (scheduler.director != null) {
                scheduler.director.takeOver(this);
                return;
            }
            while (!isFinished()) {
                try {
                    if (os == null) introduceItself();
                    schedule();
                } catch (Throwable failure) {
                    survive(failure);
                }
            }
        } finally {
            pollingTurn.end();
            scheduler.machines.ended(this);
        }
    }

    private void introduceItself() {
        gate.exit();
        scheduler.machines.started(this);
        os = OsThread.current();
        enterGate();
    }

    private void schedule() {
        do {
            carry();
            if (!tainted) rest();
        } while (!isFinished());
    }

    private boolean isFinished() {
        return tainted || worker.hasExpired();
    }

    private void rest() {
        Processor p = detach();

        Processor granted = scheduler.idle.rest(worker, p, p == null ? NEVER : finder.nextLookout());
        if (granted != null) attach(granted);
        if (scheduler.netpoller.hasEvents(pollingTurn)) finder.deliverSocketEvents();
    }

    @Override
    protected @Nullable VThread claimNext(@Nullable VThread stopped) {
        if (stopped instanceof Fiber fiber) afterStop(fiber);
        for (Goroutine g; (g = finder.findRunnable()) != null; ) {
            Fiber fiber = claim(g, Objects.requireNonNull(processor));
            if (fiber != null) return fiber;
        }
        return null;
    }

    /** Runs one G until it stops, for a {@link Director}. */
    void execute(Goroutine g) {
        Fiber fiber = claim(g, Objects.requireNonNull(processor));
        if (fiber == null) return;
        carry(fiber);
        afterStop(fiber);
    }

    private @Nullable Fiber claim(Goroutine g, Processor p) {
        if (worker.isSpinning()) scheduler.idle.stopSpinning(worker);
        Fiber fiber = g.fiber != null ? g.fiber : startFiber(g, p);
        if (!fiber.claim()) {
            // A locked G that wants a P; or else a second entry, or a wake-up that came before the park was complete.
            ThreadLock lock = fiber.threadLock;
            if (lock == null || !lock.receiveProcessorFrom(this)) fiber.unpark();
            return null;
        }
        dispatch(p, fiber.goroutine());
        gate.exit();
        return fiber;
    }

    private Fiber startFiber(Goroutine g, Processor p) {
        try {
            return Fiber.start(scheduler, g);
        } catch (OutOfMemoryError e) {
            p.runQueue.putBack(g); // others go first, and may free some memory
            throw e;
        }
    }

    /** Accounts for a G that is about to run here. */
    private void dispatch(Processor p, Goroutine g) {
        if (gate.has(Gate.YIELD)) gate.clear(Gate.YIELD);
        if (p.countDispatch()) announceTimers();
        SchedulerListener listener = scheduler.listener;
        if (listener != null) listener.running(this, p, g);
    }

    private void afterStop(Fiber fiber) {
        // Waiting out a claim before the stop is published keeps a G that is being frozen from moving to another M.
        enterGate();
        noteStop(fiber);
        if (fiber.leftDirectly()) afterDirectStop(fiber);
        else afterJdkStop(fiber);
    }

    private void afterDirectStop(Fiber fiber) {
        boolean yielding = fiber.isYielding();
        if (!fiber.publishDirectStop(this)) return;
        if (yielding) scheduler.requeue(this, fiber.goroutine());
        else scheduler.ready(fiber.goroutine());
    }

    private void afterJdkStop(Fiber fiber) {
        if (fiber.isDone()) scheduler.ended(processor, fiber.goroutine());
        publishOutsideGate(fiber);
        Processor p = tainted ? detach() : null;
        if (p != null) scheduler.idle.release(p);
    }

    private void publishOutsideGate(Fiber fiber) {
        gate.exit();
        boolean runnable = fiber.publishJdkStop();
        enterGate();
        if (runnable) scheduler.strand(fiber.goroutine());
    }

    private void noteStop(Fiber fiber) {
        if (hog != null) scheduler.hogs.withdraw(this);
        Processor p = processor;
        fiber.stoppedAt = p != null ? p.recentTime : scheduler.clock.now();
        SchedulerListener listener = scheduler.listener;
        if (listener == null || fiber.isDone()) return;
        Stop why = !fiber.isYielding() ? Stop.PARKED : gate.has(Gate.YIELD) ? Stop.PREEMPTED : Stop.YIELDED;
        listener.stopped(this, fiber.goroutine(), why);
    }

    /** The scheduler itself can fail only for want of memory. The M keeps its P and tries again. */
    private void survive(Throwable failure) {
        gate.recover();
        try {
            if (!(failure instanceof OutOfMemoryError)) Uncaught.report(failure);
        } catch (Throwable noRoomToReport) {
            // If it happens again, there may be.
        }
        LockSupport.parkNanos(FAILURE_PAUSE_NANOS);
        enterGate();
    }
}
