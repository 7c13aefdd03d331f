package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.SpinLock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.SchedulerListener;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes each call of the listener to the buffer of the calling M. Threads that are not on an M share one buffer. */
@SuppressWarnings("EnumOrdinal")
final class Recorder implements SchedulerListener {
    private final Origins origins = new Origins();
    private final ChunkStore store;
    private final EventBuffer outside;
    private final SpinLock outsideLock = new SpinLock();
    private final AtomicLong lostForWantOfMemory = new AtomicLong();
    private volatile boolean finished;

    Recorder(int events) {
        store = new ChunkStore(events, System.nanoTime());
        outside = new EventBuffer(store, origins, null);
        store.register(outside);
        origins.idOf(Recorder.class, false); // loads what a spawn needs, which would otherwise happen inside a gate
    }

    /** Here the M is the one that did the queueing. */
    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {

        Machine caller = Machine.current();
        Event event = first ? Event.QUEUED_NEXT : Event.QUEUED;
        boolean spawned = cause == Cause.SPAWNED;
        record(event, cause.ordinal(), g.id(), p, caller, spawned ? g.origin() : null, 0, spawned ? nameOf(g) : "");
    }

    @Override
    public void stole(Processor thief, Processor victim) {
        record(Event.STOLE, 0, 0, thief, Machine.current(), null, victim.id(), "");
    }

    /** Repeats the origin, since the spawn may be dropped. */
    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        record(Event.RUNNING, 0, g.id(), p, m, g.origin(), 0, "");
    }

    /** The extra is one more than the ordinal of the wait reason, if that is known. */
    @Override
    public void stopped(Machine m, Goroutine g, Stop why) {
        Fiber fiber = Fiber.of(g);
        WaitReason reason =
                why == Stop.PARKED && fiber != null ? Waiter.of(fiber).reason() : null;
        int extra = reason == null ? 0 : reason.ordinal() + 1;
        record(Event.STOPPED, why.ordinal(), g.id(), m.processor(), m, null, extra, nameOf(g));
    }

    @Override
    public void endsNamed(Goroutine g, String threadName) {
        record(Event.NAMED, 0, g.id(), null, null, null, 0, threadName);
    }

    @Override
    public void acquired(Machine m, Processor p) {
        record(Event.ACQUIRED, 0, 0, p, m, null, 0, "");
    }

    @Override
    public void released(Machine m, Processor p) {
        record(Event.RELEASED, 0, 0, p, m, null, 0, "");
    }

    @Override
    public void handedOff(Machine m, Processor p, @Nullable Goroutine g) {
        record(Event.HANDED_OFF, 0, g == null ? 0 : g.id(), p, m, null, 0, g == null ? "" : nameOf(g));
    }

    @Override
    public void preempted(Machine m, Goroutine g, long nanos) {
        record(Event.PREEMPTED, 0, g.id(), m.processor(), m, null, 0, nameOf(g));
    }

    private static String nameOf(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        return fiber == null ? "" : fiber.thread().getName();
    }

    private void record(
            Event event,
            int detail,
            long g,
            @Nullable Processor p,
            @Nullable Machine m,
            @Nullable Class<?> origin,
            int extra,
            String threadName) {
        if (finished) return;
        Machine caller = Machine.current();
        if (caller == null) outsideLock.acquire();
        try {
            EventBuffer buffer = caller == null ? outside : bufferOf(caller);
            buffer.add(
                    event, detail, g, p == null ? -1 : p.id(), m == null ? -1 : m.number(), origin, extra, threadName);
        } catch (VirtualMachineError noRoom) {
            lostForWantOfMemory.incrementAndGet();
        } finally {
            if (caller == null) outsideLock.release();
        }
    }

    private EventBuffer bufferOf(Machine m) {
        if (m.traceBuffer instanceof EventBuffer buffer) return buffer;
        EventBuffer buffer = new EventBuffer(store, origins, m);
        store.register(buffer);
        m.traceBuffer = buffer;
        return buffer;
    }

    /** Stops recording. The scheduler may run on. */
    Recording finish() {
        long end = System.nanoTime();
        finished = true;
        return new Recording(store.close(), end, lostForWantOfMemory.get(), origins.names());
    }
}
