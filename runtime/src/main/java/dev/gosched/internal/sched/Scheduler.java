package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.jvm.threads.PlainThreads;
import dev.gosched.internal.jvm.threads.VThread;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.Padded;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One set of Ps and Ms, and the entry point to this package. Its Ms are daemon threads that start on demand. */
public final class Scheduler extends Padded {
    private final Settings settings;
    private final Clock clock;
    private final IdleProtocol<Processor> idle;
    private final RunQueues queues;
    private final Processors processors;
    private final Machines machines;

    // Set once, before any goroutine is spawned.
    private @Nullable ForkJoinPool pool;
    private Poller poller = Poller.NONE;
    private Preemptor preemptor = Preemptor.NONE;
    private @Nullable Director director;

    // It is not volatile, because every event reads it. Ms see a change at their next switch.
    private @Nullable SchedulerListener listener;
    private volatile @Nullable SchedulerListener stallListener;
    private volatile @Nullable Runnable onMachineStart;

    private final AtomicLong reservedIds = new AtomicLong();
    private final LongAdder spawnedWithoutP = new LongAdder();
    private final LongAdder endedWithoutP = new LongAdder();
    private final LongAdder handOffs = new LongAdder();
    private final LongAdder preemptions = new LongAdder();

    /** Call {@link #connect} before spawning anything. */
    public Scheduler(Settings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        this.idle = new IdleProtocol<>(new IdleHost(), settings.idleTimeout());
        this.queues = new RunQueues(
                idle, settings.procs() == 0 ? Runtime.getRuntime().availableProcessors() : settings.procs());
        this.machines = new Machines(settings.maxThreads());
        this.processors = new Processors(idle, queues, clock);
        processors.resize(settings.procs());
    }

    /**
     * Supplies the parts that other packages implement. The JDK submits this scheduler's virtual threads to the pool.
     */
    public void connect(ForkJoinPool pool, Poller poller, Preemptor preemptor) {
        this.pool = pool;
        this.poller = poller;
        this.preemptor = preemptor;
    }

    // Making goroutines runnable

    /** Starts a goroutine, from any thread. A goroutine that starts others much faster than they run yields to them. */
    public void spawn(Goroutine g) {
        Fiber flooder = admit(g) ? Fiber.current() : null;
        if (flooder != null) flooder.yieldNow();
        Director.switchPoint();
    }

    /** Like {@link #spawn}, for a thread that the JDK is starting. Its starter does not yield, as on the JDK's scheduler. */
    public void spawnAdopted(Goroutine g) {
        admit(g);
        Director.switchPoint();
    }

    /** Numbers and queues a new G. True if the caller has flooded the queues, and is free to yield. */
    private boolean admit(Goroutine g) {
        StackRoom.check();
        try (Machine.Entry inside = Machine.enterOrYield()) {
            Processor p = processorOf(inside);
            g.id = p != null ? p.newGoroutineId(reservedIds) : reservedIds.incrementAndGet();
            if (p != null) p.spawned++;
            else spawnedWithoutP.increment();
            queues.add(p, g, Cause.SPAWNED);
            return inside != null && p != null && queues.isFlooded(p) && inside.isOutermost();
        }
    }

    /** An unstarted virtual thread, which becomes a goroutine when it starts. */
    public Thread newThread(Runnable task) {
        return PlainThreads.create(pool(), task);
    }

    /** Queues a G that was waiting, from any thread. It works even when the heap is full. */
    public void ready(Goroutine g) {
        try (Machine.Entry inside = Machine.enter()) {
            queues.add(processorOf(inside), g, Cause.WOKEN);
        }
    }

    /** Queues a thread that the JDK has made runnable. The caller is pinned or between goroutines. */
    public void submitted(Fiber fiber) {
        if (fiber.hasYielded() && Thread.currentThread() instanceof Machine m) {
            try (Machine.Entry _ = Machine.enter()) {
                m.requeue(fiber.goroutine());
            }
        } else if (!VThread.isFresh(fiber.thread())) { // an M that starts one of our threads runs it at once
            if (StackRoom.isEnough() || !preemptor.readyLater(fiber.goroutine())) ready(fiber.goroutine());
        }
    }

    void queueYielded(@Nullable Processor p, Goroutine g) {
        queues.addYielded(p, g, processors.count());
    }

    /** The caller's P, if it holds one of this scheduler's. */
    @Nullable
    Processor processorOf(Machine.@Nullable Entry inside) {
        return inside != null && inside.machine().scheduler() == this ? inside.processor() : null;
    }

    // Passing Ps on. A caller on an M is inside its gate.

    /** An idle P, which the caller must give to an M or {@linkplain #release release}. */
    public @Nullable Processor takeIdleProcessor() {
        return idle.tryAcquire(null);
    }

    /** Makes a P idle, and wakes an M for it if there is work. */
    public void release(Processor p) {
        idle.release(p);
    }

    /** Wakes an M if there is work that no M is looking for, as happens after an M could not be started. */
    public void lookForWork() {
        idle.lookAgain();
    }

    /** Makes the idle M that watches the timers choose again where to wait. */
    public void alertWatcher() {
        idle.alertWatcher();
    }

    /** Records that a P was just taken from a blocked M. */
    void handedOff(Machine m, Processor p) {
        try {
            handOffs.increment();
            Fiber fiber = m.mounted();
            Goroutine g = fiber == null ? null : fiber.goroutine();
            SchedulerListener all = listener;
            if (all != null) all.handedOff(m, p, g);
            SchedulerListener stalls = stallListener;
            if (stalls != null) stalls.handedOff(m, p, g);
        } catch (OutOfMemoryError | LinkageError notObserved) {
            // The caller must still pass the P on, so the record is dropped.
        }
    }

    // What Ms and the preemptor report

    void stopped(Machine m, Fiber fiber, Stop why) {
        Processor p = m.processor();
        boolean ended = fiber.isDone();
        if (!ended) fiber.stoppedAt = p != null ? p.recentTime : clock.now();
        SchedulerListener all = listener;
        try {
            if (all != null) all.stopped(m, fiber.goroutine(), ended ? Stop.ENDED : why);
        } finally {
            // Last, so that whoever sees no goroutine left can close a trace that has every end.
            if (ended && p != null) p.ended++;
            else if (ended) endedWithoutP.increment();
        }
    }

    /**
     * Records a preemption.
     *
     * @param nanos how long the G had held its P
     * @param unblamed the CPU time that it has used since that was last reported, or 0 to report it later
     */
    public void preempted(Machine m, Goroutine g, long nanos, long unblamed) {
        try {
            preemptions.increment();
            SchedulerListener all = listener;
            if (all != null) all.preempted(m, g, nanos);
            SchedulerListener stalls = stallListener;
            if (stalls != null && unblamed > 0) stalls.preempted(m, g, unblamed);
        } catch (OutOfMemoryError | LinkageError notObserved) {
            // The caller must still pass the P on, so the record is dropped.
        }
    }

    /** Records that the preemptor is about to put a runnable G in its backlog. */
    public void deferred(Goroutine g) {
        SchedulerListener all = listener;
        if (all != null) all.queued(g, null, false, Cause.DEFERRED);
    }

    void machineStarted(Machine m) {
        machines.started(m);
        Runnable action = onMachineStart;
        if (action != null) action.run();
    }

    void machineEnded(Machine m) {
        machines.ended(m);
        idle.lookAgain(); // work may be waiting because the limit on Ms had been reached
    }

    /** There is one listener at a time; null removes it. */
    public void setListener(@Nullable SchedulerListener listener) {
        VarHandle.releaseFence(); // Ms read the field without a barrier, and must see a fully built listener
        this.listener = listener;
        queues.setListener(listener);
        VarHandle.fullFence();
    }

    /** Sets a second listener, which hears only of hand-offs and preemptions and so does not slow a switch. */
    public void setStallListener(SchedulerListener listener) {
        stallListener = listener;
    }

    /** Each new M runs the action first, so it follows every time at which the scheduler {@linkplain #isIdle was idle}. */
    public void setOnMachineStart(Runnable action) {
        onMachineStart = action;
    }

    // The number of Ps

    public int procs() {
        return processors.count();
    }

    /** Sets the number of Ps, which then no longer follows the CPU limit. Returns the old number. */
    public int setProcs(int procs) {
        if (procs < 1 || procs > Settings.MAX_PROCS) {
            throw new IllegalArgumentException(
                    "the number of Ps must be from 1 to " + Settings.MAX_PROCS + ", not " + procs);
        }
        if (director != null) throw new IllegalStateException("a simulation has one P, and that cannot change");
        return processors.resize(procs);
    }

    /** Starts a thread to change the number of Ps if it follows the CPU limit, and that has changed. */
    public void followCpuLimit() {
        if (processors.lagsCpuLimit())
            ServiceThreads.tryStart(ServiceThreads.create("gosched-resizer", processors::followCpuLimit));
    }

    /** Shrinks timer heaps that have become mostly empty. */
    public void trimTimers() {
        for (Processor p : processors.active().array()) p.timers.trim();
    }

    // Figures

    /** The Ps in service. */
    public List<Processor> processors() {
        return processors.inService();
    }

    /** All Ps, including retired ones. */
    public List<Processor> processorsEverMade() {
        return processors.everMade();
    }

    public Collection<Machine> machines() {
        return machines.all();
    }

    public int idleProcs() {
        return idle.idleProcessors();
    }

    /** How many Ms are idle or can still be started. */
    public int spareMachines() {
        return Math.clamp((long) idle.idleWorkers() + machines.startable(), 0, Integer.MAX_VALUE);
    }

    public int globalQueue() {
        return queues.globalSize();
    }

    /** How many goroutines have ever left the global queue. It wraps around. */
    public int globalDepartures() {
        return queues.globalDepartures();
    }

    public @Nullable Goroutine pollGlobal() {
        return queues.pollGlobal();
    }

    /** Whether work or a timer needs an M. If this is true while every P is idle, no M could be started. */
    public boolean needsMachine() {
        return hasWork(false) || (!idle.hasIdleWorker() && processors.nextTimer() != NEVER);
    }

    /** Whether it has no goroutine and no timer, and has had none for so long that every M has ended. */
    public boolean isIdle() {
        return machines.count() == 0 && idleProcs() >= procs() && goroutineCount() == 0 && !needsMachine();
    }

    private boolean hasWork(boolean exceptFine) {
        // Read the global queue first: Gs that move from it to a ring appear in the ring before its size drops.
        return queues.globalSize() > 0 || preemptor.hasWork() || processors.anyHasWork(exceptFine);
    }

    /** Goroutines started so far. */
    public long spawnedCount() {
        VarHandle.acquireFence();
        long count = spawnedWithoutP.sum();
        for (Processor p : processors.everMade()) count += p.spawned;
        return count;
    }

    /** Ends are summed before starts, so a goroutine that lives throughout the call is never missed. */
    public long goroutineCount() {
        long ended = endedWithoutP.sum();
        for (Processor p : processors.everMade()) ended += p.ended;
        return spawnedCount() - ended;
    }

    /** Takes the goroutine of the start-up check, which has ended, out of the counts. */
    public void forgetTrialRun() {
        reservedIds.set(0);
        spawnedWithoutP.decrement();
        endedWithoutP.decrement();
    }

    /** A snapshot of the run queues. They change meanwhile, so a G can appear twice. */
    public List<Goroutine> queuedGoroutines() {
        List<Goroutine> queued = new ArrayList<>();
        for (Processor p : processors.everMade()) queued.addAll(p.queuedGoroutines());
        try (Machine.Entry _ = Machine.enter()) {
            queues.copyGlobalTo(queued);
            preemptor.copyQueuedTo(queued);
        }
        return queued;
    }

    public SchedulerStats stats() {
        long localQueues = 0;
        long dispatches = 0;
        long steals = 0;
        for (Processor p : processors.everMade()) {
            localQueues += p.waiting();
            dispatches += p.dispatches();
            steals += p.steals();
        }
        Preemptor.Figures preempted = preemptor.figures();
        return new SchedulerStats(
                procs(),
                idle.idleProcessors(),
                machines.count(),
                idle.spinningWorkers(),
                idle.idleWorkers(),
                goroutineCount(),
                queues.globalSize() + preempted.deferred(),
                localQueues,
                preempted.waiting(),
                preempted.frozen(),
                spawnedCount(),
                dispatches,
                steals,
                handOffs.sum(),
                preemptions.sum(),
                preempted.timesFrozen(),
                preempted.freezes(),
                preempted.oldestWait());
    }

    public Settings settings() {
        return settings;
    }

    public Clock clock() {
        return clock;
    }

    /** The time on its clock. */
    public long now() {
        return clock.now();
    }

    /** The time on its clock after a delay. */
    public long after(long nanos) {
        return clock.after(nanos);
    }

    // Parts that the other classes of this package fetch in their constructors

    ForkJoinPool pool() {
        return Objects.requireNonNull(pool);
    }

    IdleProtocol<Processor> idle() {
        return idle;
    }

    RunQueues queues() {
        return queues;
    }

    Processors processorSet() {
        return processors;
    }

    Preemptor preemptor() {
        return preemptor;
    }

    Poller.Session openPolling(Thread thread) {
        return poller.open(thread);
    }

    @Nullable
    SchedulerListener listener() {
        return listener;
    }

    @Nullable
    Director director() {
        return director;
    }

    void setDirector(Director director) {
        this.director = director;
    }

    /** Arms a timer on the caller's P, or else on one that its thread picks. See {@link Timeout#armBeforeParking} for the flag. */
    void arm(TimerHeap.Entry timer, long deadline, boolean parksNext) {
        try (Machine.Entry inside = Machine.enter()) {
            Processor own = processorOf(inside);
            TimerHeap<TimerHeap.Entry> heap = (own != null ? own : processors.timerKeeper()).timers;
            if (!heap.move(timer, deadline)) return;
            if (own != null && parksNext) own.hasUnannouncedTimer = true;
            else idle.wakeBy(deadline);
        }
    }

    /** Whether spinning for a lock is worthwhile: its holder may be running, and no G waits for the caller's P. */
    boolean canSpinOn(Processor p) {
        return processors.count() - idle.idleProcessors() - idle.spinningWorkers() > 1 && p.runQueue.isEmpty();
    }

    /** What the idle protocol needs to know of the scheduler. */
    private final class IdleHost implements IdleProtocol.Host<Processor> {
        @Override
        public boolean hasWork(boolean exceptFine) {
            return Scheduler.this.hasWork(exceptFine);
        }

        @Override
        public long nextTimer() {
            return processors.nextTimer();
        }

        @Override
        public boolean isPolling() {
            return poller.isInUse();
        }

        @Override
        public long now() {
            return clock.now();
        }

        @Override
        public boolean startWorker(Processor processor) {
            return machines.start(Scheduler.this, processor);
        }

        @Override
        public boolean watch(IdleProtocol.Worker<Processor> watcher, long nanos) {
            return ((Machine) watcher.thread).polling.await(nanos);
        }

        @Override
        public void alert(IdleProtocol.Worker<Processor> worker) {
            ((Machine) worker.thread).polling.alert();
        }

        @Override
        public void becameBusy(boolean last) {
            preemptor.becameBusy(last);
        }

        @Override
        public boolean mayCutIn() {
            return preemptor.mayCutIn();
        }

        @Override
        public void cutIn(boolean isDue) {
            if (isDue || queues.globalSize() > 0) preemptor.cutIn();
        }
    }
}
