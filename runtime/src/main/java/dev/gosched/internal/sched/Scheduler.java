package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.DefaultScheduler;
import dev.gosched.internal.jvm.OsThread;
import dev.gosched.internal.jvm.PlainThreads;
import dev.gosched.internal.jvm.Preflight;
import dev.gosched.internal.jvm.ProcessFence;
import dev.gosched.internal.jvm.SocketHook;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.jvm.TrialRun;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.SchedulerListener.Stop;
import dev.gosched.internal.sched.queue.GlobalRunQueue;
import dev.gosched.internal.sched.queue.IdleProtocol;
import dev.gosched.internal.sched.queue.Padded;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Ps, Ms and what they share, and the ways in which a goroutine becomes runnable. {@link WorkFinder} is the way out. */
public final class Scheduler extends Padded {
    // Set by the stress command. A constant, so that it costs nothing otherwise.
    private static final boolean SHUFFLES = Boolean.getBoolean("gosched.shuffle");

    private static volatile @Nullable Scheduler shared;

    final Settings settings;
    final Clock clock;
    final GlobalRunQueue<Goroutine> global = new GlobalRunQueue<>();
    final HogQueue hogs;
    final Processors processors;
    final Machines machines;
    final IdleProtocol<Processor> idle;
    final JdkPool pool;
    final Netpoller netpoller;
    final Sysmon sysmon;

    // Plain, since it is read at every event. Ms see a change at their next switch.
    @Nullable
    SchedulerListener listener;

    /** Hears only of hand-offs and preemptions, so it costs a switch nothing. */
    volatile @Nullable SchedulerListener stallListener;

    /** Null except in the test kit. */
    @Nullable
    Director director;

    private final AtomicLong reservedIds = new AtomicLong();
    private final LongAdder spawnedWithoutP = new LongAdder();
    private final LongAdder endedWithoutP = new LongAdder();
    private volatile boolean followsCpuLimit;
    private boolean isJdkDefault;

    /** Its threads are daemons, and its Ms start when there is work. */
    public Scheduler(Settings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        this.pool = new JdkPool(this);
        this.netpoller = new Netpoller(this);
        this.hogs = new HogQueue(this);
        this.machines = new Machines(this);
        this.idle = new IdleProtocol<>(new IdleHost(this), settings.idleTimeout());
        this.processors = new Processors(this);
        this.sysmon = new Sysmon(this);
        followsCpuLimit = settings.procs() == 0;
        processors.resize(followsCpuLimit ? Runtime.getRuntime().availableProcessors() : settings.procs());
        if (settings.sysmon()) sysmon.start();
    }

    /** The scheduler of the caller's M, or else the process's own, which starts on first use. */
    public static Scheduler current() {
        Machine m = Machine.current();
        return m != null ? m.scheduler : shared();
    }

    public static Scheduler shared() {
        Scheduler scheduler = shared;
        return scheduler != null ? scheduler : startShared(false);
    }

    /** Starts the process's own scheduler in place of the JDK's pool, which is safe only before the program runs. */
    public static void startAsJdkDefault() {
        startShared(true);
    }

    private static synchronized Scheduler startShared(boolean asJdkDefault) {
        Scheduler scheduler = shared;
        if (scheduler != null) {
            if (asJdkDefault) scheduler.becomeJdkDefault();
            return scheduler;
        }
        Preflight preflight = Preflight.begin();
        Settings settings = Settings.fromSystemProperties();
        if (!settings.sysmon()) ProcessFence.link(); // or turning sysmon off would add a fence to every operation
        scheduler = new Scheduler(settings, Clock.SYSTEM);
        preflight.finish();
        if (asJdkDefault) scheduler.becomeJdkDefault();
        TrialRun.check(asJdkDefault ? null : scheduler.pool);
        scheduler.forgetTrialRun();
        shared = observed(scheduler);
        return scheduler;
    }

    private void forgetTrialRun() {
        reservedIds.set(0);
        spawnedWithoutP.decrement();
        endedWithoutP.decrement();
    }

    /** By name, since the observers are a layer above; a service loader would slow every start. */
    @SuppressWarnings("unchecked")
    private static Scheduler observed(Scheduler scheduler) {
        try {
            Class<?> observers = Class.forName("dev.gosched.internal.observe.Observers");
            ((Consumer<Scheduler>) observers.getConstructor().newInstance()).accept(scheduler);
            return scheduler;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("gosched's jar is incomplete", e);
        }
    }

    boolean isShared() {
        return this == shared;
    }

    private void becomeJdkDefault() {
        if (isJdkDefault) return;
        isJdkDefault = true;
        DefaultScheduler.replaceWith(pool);
        if (OsThread.LINUX) SocketHook.install(netpoller.descriptors);
    }

    // Making goroutines runnable

    /** Starts a goroutine, from any thread. */
    public void spawn(Goroutine g) {
        StackRoom.check();
        Machine m = Machine.enterOrYield();
        Processor p = processorOf(m);
        try {
            g.id = p != null ? p.newGoroutineId() : reserveIds(1) + 1;
            countSpawned(p, 1);
            try {
                enqueue(m, p, g, Cause.SPAWNED);
            } catch (OutOfMemoryError notQueued) {
                countSpawned(p, -1);
                throw notQueued;
            }
        } finally {
            Machine.exit(m);
        }
        Caller.switchPoint();
    }

    /** An unstarted virtual thread, which becomes a goroutine when it starts. */
    public Thread newThread(Runnable task) {
        return PlainThreads.create(pool, task);
    }

    /** Queues a G that was waiting, from any thread, even with no memory. */
    void ready(Goroutine g) {
        Machine m = Machine.enter();
        try {
            enqueue(m, processorOf(m), g, Cause.WOKEN);
        } catch (OutOfMemoryError queueCannotGrow) {
            strand(g);
        } finally {
            Machine.exit(m);
        }
    }

    /** Queues a G that has started, with no memory. */
    void strand(Goroutine g) {
        global.addStranded(Objects.requireNonNull(g.fiber));
        idle.wake();
    }

    private @Nullable Processor processorOf(@Nullable Machine m) {
        return m != null && m.scheduler == this ? m.processor() : null;
    }

    private void enqueue(@Nullable Machine m, @Nullable Processor p, Goroutine g, Cause cause) {
        if (m == null || p == null) queueGlobally(g, cause);
        else if (SHUFFLES && m.random(2) == 0) queueAnywhere(m, p, g, cause);
        else if (Thread.currentThread() != m) handOff(p, g, cause);
        else if (m.finder.continuesBatch()) queueLast(p, g, cause);
        else if (queueNext(p, g, cause)) idle.wake(); // between two Gs, so this M is about to run the new one
    }

    /** Reaches orders of execution that the usual rules make rare. */
    private void queueAnywhere(Machine m, Processor p, Goroutine g, Cause cause) {
        if (m.random(2) == 0) {
            queueGlobally(g, cause);
        } else {
            queueLast(p, g, cause);
            VarHandle.fullFence();
            idle.wake();
        }
    }

    /** One G readies another, and will probably park soon. */
    private void handOff(Processor p, Goroutine g, Cause cause) {
        queueNext(p, g, cause);
        p.handOffs++;
        // The push fenced after filling runnext, which an M that is giving up also looks at.
        if (p.pace.isKeepingUp()) idle.wakeUnlessLookingOut();
        else idle.wake();
    }

    /** True if another G was displaced. */
    private boolean queueNext(Processor p, Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, p, true, cause);
        Goroutine displaced = p.runQueue.pushNext(g);
        if (displaced != null && listener != null) listener.queued(displaced, p, false, Cause.DISPLACED);
        return displaced != null;
    }

    private void queueLast(Processor p, Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, p, false, cause);
        p.runQueue.push(g);
    }

    void queueGlobally(Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, null, false, cause);
        global.add(g);
        idle.wake();
    }

    /** Passes on a G that was just taken from a P. False if it stays there for want of memory. */
    boolean moveToGlobal(Processor p, Goroutine g, Cause cause) {
        try {
            queueGlobally(g, cause);
            return true;
        } catch (OutOfMemoryError queueCannotGrow) {
            p.runQueue.putBack(g);
            return false;
        }
    }

    /**
     * Queues a G that has just yielded on the calling M. It stays on its P, behind that P's share of the global queue, so
     * that yielding takes no shared lock and still lets everything else go first.
     */
    void requeue(Machine m, Goroutine g) {
        try {
            queueYielded(m, g);
        } catch (OutOfMemoryError queueCannotGrow) {
            strand(g);
        }
    }

    private void queueYielded(Machine m, Goroutine g) {
        Processor p = m.processor();
        if (m.gate.has(Gate.YIELD)) {
            hogs.addUnmounted(m, g);
        } else if (p == null) {
            queueGlobally(g, Cause.YIELDED);
        } else {
            moveGlobalShareTo(p);
            boolean othersWait = p.runQueue.size() > 0 || p.runQueue.hasNext();
            queueLast(p, g, Cause.YIELDED);
            if (othersWait) idle.wake(); // no fence: the others were announced, and the count stays the same
        }
    }

    boolean moveGlobalShareTo(Processor p) {
        int moved = global.moveShareTo(p.runQueue, processors.count());
        SchedulerListener listener = this.listener;
        if (listener != null) p.runQueue.forEachNewest(moved, g -> listener.queued(g, p, false, Cause.SHARED));
        return moved > 0;
    }

    /** Passes on the P that was just taken from a blocked M. */
    void handOffBlocked(Machine m, Processor p) {
        try {
            sysmon.handOffs.increment();
            SchedulerListener listener = this.listener;
            Fiber fiber = m.mounted();
            Goroutine g = fiber == null ? null : fiber.goroutine();
            if (listener != null) listener.handedOff(m, p, g);
            SchedulerListener stalls = stallListener;
            if (stalls != null) stalls.handedOff(m, p, g);
        } catch (OutOfMemoryError | LinkageError notObserved) {
            // The P matters more than the record of it.
        }
        idle.release(p);
    }

    // Counts and settings

    long reserveIds(int count) {
        return reservedIds.getAndAdd(count);
    }

    private void countSpawned(@Nullable Processor p, int change) {
        if (p != null) p.spawned += change;
        else spawnedWithoutP.add(change);
    }

    /** Called inside the gate of the M on which the G ended. */
    void ended(@Nullable Processor p, Goroutine g) {
        if (p != null) p.ended++;
        else endedWithoutP.increment();
        SchedulerListener listener = this.listener;
        if (listener == null) return;
        String name = Objects.requireNonNull(g.fiber).thread().getName();
        if (!name.isEmpty()) listener.endsNamed(g, name);
        listener.stopped(Machine.own(), g, Stop.ENDED);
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

    public int procs() {
        return processors.count();
    }

    /** Returns the old number. From now on the number no longer follows the CPU limit. */
    public int setProcs(int procs) {
        if (procs < 1 || procs > Settings.MAX_PROCS) {
            throw new IllegalArgumentException(
                    "the number of Ps must be from 1 to " + Settings.MAX_PROCS + ", not " + procs);
        }
        if (director != null) throw new IllegalStateException("a simulation has one P, and that cannot change");
        followsCpuLimit = false;
        return processors.resize(procs);
    }

    boolean followsCpuLimit() {
        return followsCpuLimit;
    }

    public Settings settings() {
        return settings;
    }

    public Clock clock() {
        return clock;
    }

    public Processors processors() {
        return processors;
    }

    public Machines machines() {
        return machines;
    }

    /** What the run queues hold, read while they change. A G can be there twice. */
    public List<Goroutine> queuedGoroutines() {
        List<Goroutine> queued = new ArrayList<>();
        for (Processor p : processors.everMade()) p.runQueue.copyTo(queued);
        Machine m = Machine.enter(); // the queue's lock is held only inside a gate
        try {
            global.copyTo(queued);
        } finally {
            Machine.exit(m);
        }
        return queued;
    }

    public SchedulerStats stats() {
        return SchedulerStats.of(this);
    }

    public void setStallListener(SchedulerListener listener) {
        stallListener = listener;
    }

    /** There is one listener at a time; null removes it. */
    public void setListener(@Nullable SchedulerListener listener) {
        VarHandle.releaseFence(); // Ms read the listener plainly, and must find it fully made
        this.listener = listener;
        global.onOverflow = listener == null ? null : g -> listener.queued(g, null, false, Cause.OVERFLOWED);
        VarHandle.fullFence();
    }
}
