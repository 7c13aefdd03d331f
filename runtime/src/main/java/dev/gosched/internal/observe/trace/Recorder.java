package dev.gosched.internal.observe.trace;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.threads.JdkWaits;
import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerListener;
import dev.gosched.internal.wait.Waiter;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes each call of the listener to the buffer of the calling M. Threads that are not on an M share one buffer.
 *
 * <p>A trace may begin at any event, so each one also says enough to tell where its goroutine was before.
 */
@SuppressWarnings("EnumOrdinal")
public final class Recorder implements SchedulerListener {
    private final Labels labels = new Labels();
    private final Scheduler scheduler;
    private final boolean beginsEmpty;
    private final ChunkStore store;
    private final EventBuffer outside;
    private final SpinLock outsideLock = new SpinLock();
    private final AtomicLong lostForWantOfMemory = new AtomicLong();
    private volatile boolean finished;

    /** Keeps about this many of the newest events. */
    public Recorder(Scheduler scheduler, int events) {
        this.scheduler = scheduler;
        this.beginsEmpty = scheduler.spawnedCount() == 0;
        loadClasses();
        store = new ChunkStore(events, labels, System.nanoTime());
        outside = store.bufferOf(null, 0);
    }

    /** Otherwise they would be loaded inside a gate, where an M must not wait for a class loader's lock. */
    private static void loadClasses() {
        Management.cpuTime(Thread.currentThread());
        new Labels().idOf(Recorder.class, true);
        try {
            for (Class<?> type : List.of(Traits.class, JdkWaits.class, Waiter.class, LockSupport.class)) {
                MethodHandles.lookup().ensureInitialized(type);
            }
        } catch (IllegalAccessException e) {
            throw new AssertionError("they are ours", e);
        }
    }

    /**
     * The M is the one that did the queueing. The extra is the origin for a spawn, the reason of the wait for a wake-up,
     * and otherwise one more than that M's P. A thread that is no M gives its own name with a wake-up.
     */
    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {
        record(first ? Event.QUEUED_NEXT : Event.QUEUED, cause, g, p, Machine.current(), 0);
    }

    /** The extra is the victim. */
    @Override
    public void stole(Processor thief, Processor victim) {
        record(Event.STOLE, null, null, thief, Machine.current(), victim.id());
    }

    /** The extra is the origin, since the spawn may not be in the trace. */
    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        record(Event.RUNNING, null, g, p, m, 0);
    }

    /** The extra is the reason of the wait, if it parked, and otherwise the origin. */
    @Override
    public void stopped(Machine m, Goroutine g, Stop why) {
        record(Event.STOPPED, why, g, m.processor(), m, 0);
    }

    /** The G, if any, was on the M without a P. The extra is 1 if that was because it had been preempted. */
    @Override
    public void acquired(Machine m, Processor p) {
        record(Event.ACQUIRED, null, mountedOn(m), p, m, m.isPreempted() ? 1 : 0);
    }

    @Override
    public void released(Machine m, Processor p) {
        record(Event.RELEASED, null, mountedOn(m), p, m, 0);
    }

    /** The extra says for how long the M has been blocked already; see {@link CpuMark}. */
    @Override
    public void handedOff(Machine m, Processor p, @Nullable Goroutine g) {
        record(Event.HANDED_OFF, null, g, p, m, 0);
    }

    @Override
    public void preempted(Machine m, Goroutine g, long nanos) {
        record(Event.PREEMPTED, null, g, m.processor(), m, 0);
    }

    private static @Nullable Goroutine mountedOn(Machine m) {
        Fiber fiber = m.mounted();
        return fiber == null ? null : fiber.goroutine();
    }

    private void record(
            Event event,
            @Nullable Enum<?> detail,
            @Nullable Goroutine g,
            @Nullable Processor p,
            @Nullable Machine m,
            int extra) {
        if (finished) return;
        Machine caller = Machine.current();
        if (caller == null) outsideLock.acquire();
        try {
            EventBuffer buffer = caller == null ? outside : bufferOf(caller);
            long now = buffer.add(
                    event,
                    detail == null ? 0 : detail.ordinal(),
                    g == null ? 0 : g.id(),
                    p == null ? -1 : p.id(),
                    m == null ? -1 : m.number(),
                    g == null || event == Event.ACQUIRED ? extra : extraOf(event, detail, g, m, buffer),
                    g == null ? "" : textOf(event, detail, g, m));
            if (m == null || g == null || (event != Event.RUNNING && event != Event.ACQUIRED)) return;
            (m == caller ? buffer : bufferOf(m)).cpuMark.renew(m, now);
            String group = Traits.groupOf(g);
            if (!group.equals(Traits.DEFAULT_GROUP)) buffer.add(Event.GROUPED, 0, g.id(), -1, -1, 0, group);
        } catch (VirtualMachineError noRoom) {
            lostForWantOfMemory.incrementAndGet();
        } finally {
            if (caller == null) outsideLock.release();
        }
    }

    private int extraOf(Event event, @Nullable Enum<?> detail, Goroutine g, @Nullable Machine m, EventBuffer buffer) {
        if (detail == Cause.WOKEN) return buffer.idOf(Traits.endedReasonOf(g), false);
        if (detail == Stop.PARKED) return buffer.idOf(Traits.reasonOf(g), false);
        if (detail == Cause.SPAWNED) return buffer.idOf(g.origin(), true);
        if (m == null) return 0;
        if (event == Event.HANDED_OFF)
            return m == buffer.owner ? 0 : bufferOf(m).cpuMark.blockedFor(m);
        if (!event.isQueueing()) return buffer.idOf(g.origin(), false);
        Processor own = m.processor();
        return own == null ? 0 : own.id() + 1;
    }

    private static String textOf(Event event, @Nullable Enum<?> detail, Goroutine g, @Nullable Machine m) {
        if (detail == Cause.WOKEN) return m == null ? Thread.currentThread().getName() : "";
        return event == Event.STOPPED || event == Event.RELEASED ? Traits.nameOf(g) : "";
    }

    private EventBuffer bufferOf(Machine m) {
        return store.bufferOf(m, m.number());
    }

    /**
     * Notes where every goroutine is, and stops recording. The scheduler may run on.
     *
     * @param fibers gives every fiber of the scheduler
     */
    public Recording finish(Supplier<List<Fiber>> fibers) {
        store.makeRoom();
        Snapshot snapshot = Snapshot.of(scheduler, fibers.get(), labels);
        long end = System.nanoTime();
        finished = true;
        return new Recording(store.close(), beginsEmpty, snapshot, end, lostForWantOfMemory.get(), labels.all());
    }
}
