package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static dev.gosched.internal.sched.MachineState.ACTIVE;
import static dev.gosched.internal.sched.MachineState.BLOCKED;
import static dev.gosched.internal.sched.MachineState.ENDED;
import static dev.gosched.internal.sched.MachineState.IDLE;
import static dev.gosched.internal.sched.MachineState.PREEMPTED;

import com.google.errorprone.annotations.MustBeClosed;
import dev.gosched.internal.group.CpuMeter;
import dev.gosched.internal.group.Groups;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.internal.jvm.threads.MonitorWaits;
import dev.gosched.internal.jvm.threads.VThread;
import dev.gosched.internal.os.Os;
import dev.gosched.internal.os.OsThread;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An M: an OS thread that runs goroutines while it holds a P. {@link MachineState} lists its states, and
 * {@link #claimNext} is its scheduling loop.
 *
 * <p>That loop runs inside the M's {@link Gate}. User code, and JDK code that could block, runs outside, where sysmon
 * may take the P at any moment. Other classes use the gate only through an {@link Entry} or a {@link Claim}, normally
 * in a try-with-resources statement.
 */
public final class Machine extends Carrier {
    private final Scheduler scheduler;
    private final IdleProtocol<Processor> idle;
    private final Preemptor preemptor;
    private final WorkFinder finder;
    private final Gate gate = new Gate();
    private final Entry entry = new Entry();
    private final Claim claim = new Claim();
    private final IdleProtocol.Worker<Processor> worker = new IdleProtocol.Worker<>(this, true);
    private final int number;

    final Poller.Session polling;
    final CpuMeter meter = new CpuMeter();
    long randomState = System.nanoTime();

    /** Set when a G ends while locked to this M. That G may have changed the OS thread's state, so the M ends too. */
    boolean mustEnd;

    private volatile MachineState state = IDLE;
    private volatile @Nullable Processor processor;
    private Processor lastProcessor;
    private int detachments;
    private long runningSince;
    private boolean reportsNextStop;
    private volatile @Nullable OsThread os;

    /** Its CPU time when sysmon last sampled it. */
    long cpuAtSample;

    Machine(Scheduler scheduler, int number, Processor first) {
        super(scheduler.pool(), "gosched-M".concat(Integer.toString(number)));
        this.scheduler = scheduler;
        this.idle = scheduler.idle();
        this.preemptor = scheduler.preemptor();
        this.polling = scheduler.openPolling(this);
        this.number = number;
        this.finder = new WorkFinder(entry, worker);
        this.lastProcessor = first;
    }

    /** The M that runs the caller, or null. Ask again after anything that can unmount a virtual thread. */
    public static @Nullable Machine current() {
        return Carrier.current() instanceof Machine m ? m : null;
    }

    /** Like {@link #current}, for a caller that is known to be on an M. */
    static Machine own() {
        return (Machine) Carrier.current();
    }

    public int number() {
        return number;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** The P that it holds. Unless the caller is inside the gate or has claimed it, that can change at any moment. */
    public @Nullable Processor processor() {
        return processor;
    }

    /** Roughly when its present G came onto it, on the scheduler's clock. For observers. */
    public long runningSince() {
        return runningSince;
    }

    /** The CPU time that its thread has used, or a negative number if that is not known. For observers. */
    public long cpuTime() {
        OsThread thread = os;
        return thread == null ? -1 : thread.cpuTime();
    }

    /** How often it has given up or lost a P. For observers. */
    public int detachments() {
        return detachments;
    }

    public boolean isPreempted() {
        return state == PREEMPTED;
    }

    public boolean isBlocked() {
        return state == BLOCKED;
    }

    /** Whether another thread has claimed its gate. The M may then be waiting to enter, which looks like blocking. */
    public boolean isClaimed() {
        return gate.isClaimed();
    }

    /** Null until the thread has started. */
    public @Nullable OsThread os() {
        return os;
    }

    /** The fiber that it is running. Racy unless the M is the caller's, or its gate is claimed. */
    public @Nullable Fiber mounted() {
        return (Fiber) VThread.on(this);
    }

    /**
     * For sysmon: charges the CPU time that the M has used since the last call to its current group and goroutine, and
     * returns the M's total. The goroutine is charged at most the elapsed time, or one tick of the clock.
     */
    public long sampleCpuTime(long elapsed) {
        long cpu = cpuTime();
        meter.settle(cpu);
        Fiber fiber = mounted();
        if (fiber != null) fiber.addSample(Math.clamp(cpu - cpuAtSample, 0, Math.max(elapsed, OsThread.CLOCK_TICK)));
        if (fiber != null && Groups.areInUse()) meter.follow(fiber.goroutine().group());
        cpuAtSample = cpu;
        return cpu;
    }

    /** How many times it has entered its gate. The value may be stale. */
    public long gateEntries() {
        return gate.entries;
    }

    /** A linear congruential generator. Only its high bits are used, since the low ones repeat quickly. */
    int random(int bound) {
        randomState = randomState * 6364136223846793005L + 1442695040888963407L;
        return (int) (((randomState >>> 32) * bound) >>> 32);
    }

    // The gate

    /** Proof that the M is inside its gate. Until it is closed, the M must not block or unmount its G. */
    public final class Entry implements AutoCloseable {
        private Entry() {}

        public Machine machine() {
            return Machine.this;
        }

        public @Nullable Processor processor() {
            return processor;
        }

        /** Whether it is nested in no other entry, so that the G may yield once it is closed. */
        boolean isOutermost() {
            return gate.isOutermost();
        }

        /** Gives up the P between two goroutines, for the caller to pass on. */
        public Processor giveUpProcessor() {
            return detach(IDLE);
        }

        /** Makes the M call {@link Preemptor#stopped} when the G that it runs next stops. */
        public void reportNextStop() {
            reportsNextStop = true;
        }

        /** Fires a timer outside the gate, since the JDK's timers take monitors. On a full heap it keeps retrying. */
        void fire(TimerHeap.Entry timer, long now) {
            gate.exit();
            for (boolean fired = false; !fired; ) {
                try {
                    timer.fire(now);
                    fired = true;
                } catch (OutOfMemoryError e) {
                    ServiceThreads.survive(e);
                }
            }
            enterGate();
        }

        @Override
        public void close() {
            gate.exit();
        }
    }

    /**
     * Another thread's claim on the gate. Until it is closed, the M cannot enter, and so cannot switch to another G.
     */
    public final class Claim implements AutoCloseable {
        private Claim() {}

        /** Takes the P of a blocked M, for the caller to pass on. */
        public @Nullable Processor takeFromBlocked() {
            return Machine.this.takeFromBlocked();
        }

        /** Makes the M call {@link Preemptor#stopped} when its current G stops. */
        public void reportNextStop() {
            reportsNextStop = true;
        }

        /**
         * Marks the M as PREEMPTED until {@link #resume}, and returns the P that it held, if any. Its G is still
         * running.
         */
        public @Nullable Processor preempt() {
            assert reportsNextStop;
            if (state == ACTIVE) return detach(PREEMPTED);
            moveTo(PREEMPTED);
            return null;
        }

        /** Gives an idle P to an M whose G has returned from a blocking call. Returns false if no P is idle. */
        public boolean takeIdleProcessor() {
            return Machine.this.takeIdleProcessor();
        }

        @Override
        public void close() {
            gate.endClaim();
        }
    }

    /** Enters the gate of the caller's M. Null if the caller is on none. */
    @MustBeClosed
    public static @Nullable Entry enter() {
        Machine m = current();
        if (m == null) return null;
        m.enterGate();
        return m.entry;
    }

    /** Like {@link #enter}, but a G that has lost its P yields first, and may come back on another M. */
    @MustBeClosed
    public static @Nullable Entry enterOrYield() {
        Machine m = current();
        if (m == null) return null;
        return m.gate.tryEnter() ? m.entry : m.heedSignals();
    }

    /** Leaves the gate, for a lock that enters it in one method and leaves it in another. */
    public static void exit() {
        Machine m = current();
        if (m != null) m.gate.exit();
    }

    /** Yields if the calling goroutine has lost its P and no P is idle, or if it was preempted. */
    public static void checkpoint() {
        try (Entry _ = enterOrYield()) {
            // Entering the gate does the work.
        }
    }

    /**
     * Hands the caller's P off before a call that will block its M. Call {@link #checkpoint} afterwards to get a P
     * back.
     */
    public static void beforeBlocking() {
        try (Entry inside = enter()) {
            Machine m = inside == null ? null : inside.machine();
            Processor p = m == null || m.gate.has(Gate.DIRECTED) ? null : m.takeFromBlocked();
            if (m != null && p != null) m.idle.release(p);
        }
    }

    /** Claims the gate. Returns null if the M is inside it, or another thread has claimed it. */
    @MustBeClosed
    public @Nullable Claim tryClaim() {
        return gate.tryClaim() ? claim : null;
    }

    private void enterGate() {
        if (!gate.tryEnter()) finishEntry();
    }

    private void finishEntry() {
        if (gate.settle() && state == BLOCKED) takeIdleProcessor();
    }

    private Entry heedSignals() {
        finishEntry();
        Fiber fiber = gate.isOutermost() && gate.has(Gate.DETACHED | Gate.DIRECTED) ? Fiber.current() : null;
        if (fiber == null) return entry;
        gate.exit();
        fiber.yieldNow();
        Machine next = own();
        next.enterGate();
        return next.entry;
    }

    // Holding a P

    /** Gives a P to an M that waits for one with its G still mounted. */
    public void resume(Processor p, Goroutine g) {
        attach(p);
        SchedulerListener listener = scheduler.listener();
        if (listener != null) listener.running(this, p, g);
    }

    /** Moves the M to BLOCKED, for a G that keeps its M while it waits. Returns the P that the M held, if any. */
    @Nullable
    Processor stepAside() {
        if (reportsNextStop) reportStop(false);
        return state == ACTIVE ? detach(BLOCKED) : null;
    }

    private @Nullable Processor takeFromBlocked() {
        Processor p = stepAside();
        if (p != null) scheduler.handedOff(this, p);
        return p;
    }

    private boolean takeIdleProcessor() {
        Processor p = idle.tryAcquire(lastProcessor);
        if (p != null) attach(p);
        return p != null;
    }

    private void attach(Processor p) {
        p.acquire(this, scheduler.now());
        SchedulerListener listener = scheduler.listener();
        if (listener != null) listener.acquired(this, p);
        gate.clear(Gate.DETACHED);
        moveTo(ACTIVE);
        processor = p; // last, since the M may be running and give it up again at once
    }

    private Processor detach(MachineState next) {
        Processor p = Objects.requireNonNull(processor);
        gate.raise(Gate.DETACHED);
        processor = null;
        moveTo(next);
        lastProcessor = p;
        detachments++;
        p.release();
        SchedulerListener listener = scheduler.listener();
        if (listener != null) listener.released(this, p);
        return p;
    }

    private void moveTo(MachineState next) {
        assert state.leadsTo(next) : getName() + " cannot go from " + state + " to " + next;
        state = next;
    }

    /** Tells the preemptor that the G has stopped or blocked. Returns true if the preemptor will queue the G itself. */
    private boolean reportStop(boolean yielded) {
        reportsNextStop = false;
        boolean kept = preemptor.stopped(this, yielded);
        if (state == PREEMPTED) moveTo(BLOCKED);
        return kept;
    }

    // The loop

    @Override
    public void run() {
        gate.tryEnter();
        attach(lastProcessor);
        try {
            Director director = scheduler.director();
            if (director == null) {
                scheduleUntilFinished();
            } else {
                gate.raise(Gate.DIRECTED);
                scheduler.machineStarted(this);
                director.takeOver(entry);
            }
        } finally {
            polling.close();
            scheduler.machineEnded(this);
        }
    }

    private void scheduleUntilFinished() {
        while (!mustEnd && !worker.hasExpired()) {
            try {
                if (os == null) register();
                carry();
                if (!mustEnd) rest();
            } catch (Throwable failure) {
                gate.recover();
                ServiceThreads.survive(failure);
                enterGate();
            }
        }
        if (state == BLOCKED) moveTo(IDLE);
        moveTo(ENDED);
    }

    private void register() {
        gate.exit();
        scheduler.machineStarted(this);
        os = Os.CURRENT.currentThread();
        enterGate();
    }

    /** Releases the P and sleeps until the M is given another. */
    private void rest() {
        if (state == BLOCKED) moveTo(IDLE);
        Processor p = state == ACTIVE ? detach(IDLE) : null;
        if (Groups.areInUse()) meter.settle(cpuTime());
        Processor granted = idle.rest(worker, p, p == null ? NEVER : finder.nextCheck());
        if (granted != null) attach(granted);
        finder.woke(polling.deliver());
    }

    /** Finishes with the G that has just stopped, and picks the next. Returns null if the M should go idle. */
    @Override
    protected @Nullable VThread claimNext(@Nullable VThread stopped) {
        if (stopped instanceof Fiber fiber) {
            boolean ended = fiber.isDone();
            afterStop(fiber);
            if (ended) fiber.goroutine().forgetThread();
        }
        while (true) {
            if (reportsNextStop) reportStop(false); // the G that the preemptor chose could not be dispatched
            Goroutine g = finder.findRunnable();
            if (g == null) return null;
            Processor p = Objects.requireNonNull(processor);
            if (p.isRequested(Processor.SCREEN) && !reportsNextStop && preemptor.defers(g, p)) continue;
            Fiber fiber = dispatch(g, p);
            if (fiber != null) return fiber;
        }
    }

    /** Runs one G until it stops, for a {@link Director}. True if it stopped only to wait for a class. */
    boolean execute(Goroutine g) {
        Fiber fiber = dispatch(g, Objects.requireNonNull(processor));
        if (fiber == null) return false;
        MonitorWaits.watchForClassWait(fiber.thread());
        carry(fiber);
        afterStop(fiber);
        return MonitorWaits.leftForClass(fiber.thread());
    }

    /**
     * Claims the G's thread and leaves the gate to run it. Returns null, still inside, if the thread cannot run now.
     */
    private @Nullable Fiber dispatch(Goroutine g, Processor p) {
        if (worker.isSpinning()) idle.stopSpinning(worker);
        Fiber fiber = g.hasStarted() ? Fiber.of(g) : startFiber(g, p);
        if (fiber == null) return null;
        if (!fiber.claim()) {
            // The thread is still mounted. Either it is locked to its M and wants a P, or it was queued twice, or it
            // was woken before it had finished parking.
            ThreadLock lock = fiber.threadLock;
            if (lock == null || !lock.receiveProcessorFrom(entry)) fiber.unpark();
            return null;
        }
        meter.switchTo(g.group(), os);
        if (fiber.isTimed()) fiber.readClock(cpuTime(), false);
        runningSince = p.recentTime;
        if (p.countDispatch()) idle.wakeBy(p.nextTimer());
        SchedulerListener listener = scheduler.listener();
        if (listener != null) listener.running(this, p, g);
        gate.exit();
        return fiber;
    }

    private Fiber startFiber(Goroutine g, Processor p) {
        try {
            return Fiber.start(scheduler, g);
        } catch (OutOfMemoryError e) {
            p.runQueue.push(g); // others go first, and may free some memory
            throw e;
        }
    }

    /** Enters the gate after a G has parked, yielded or ended, and queues that G again if it is runnable. */
    private void afterStop(Fiber fiber) {
        // Entering waits for any claim to end before the stop is published, so a G that is being frozen cannot move to
        // another M.
        enterGate();
        if (fiber.isTimed()) fiber.readClock(cpuTime(), true);
        boolean yielding = fiber.isYielding();
        if (reportsNextStop && !yielding) reportStop(false);
        scheduler.stopped(this, fiber, !yielding ? Stop.PARKED : state == PREEMPTED ? Stop.PREEMPTED : Stop.YIELDED);
        if (!fiber.leftDirectly()) {
            publishThroughJdk(fiber);
        } else if (fiber.publishDirectStop(this)) {
            if (yielding) requeue(fiber.goroutine());
            else scheduler.ready(fiber.goroutine());
        }
    }

    private void publishThroughJdk(Fiber fiber) {
        gate.exit();
        boolean runnable = fiber.publishJdkStop();
        enterGate();
        if (runnable) scheduler.ready(fiber.goroutine());
        if (mustEnd && state == ACTIVE) idle.release(detach(IDLE));
    }

    /** Queues a G that has just yielded on this M. If it yielded because it was preempted, the preemptor keeps it. */
    void requeue(Goroutine g) {
        if (!reportsNextStop || !reportStop(true)) scheduler.queueYielded(processor, g);
    }
}
