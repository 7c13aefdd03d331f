package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.Epoll;
import dev.gosched.internal.jvm.Headroom;
import dev.gosched.internal.jvm.PollerHook;
import dev.gosched.internal.jvm.ProcessFence;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Wakes goroutines that wait for sockets, with no thread of its own. A P that runs out of work polls, the watcher waits
 * here until the next timer, and sysmon polls when nobody else has. Whoever gets the events runs the goroutines.
 *
 * <p>It is set up in the background when a virtual thread first waits for a socket. Until then, and on systems other than
 * Linux, the JDK's pollers serve.
 */
final class Netpoller implements PollerHook.Waits {
    // How long a new watcher leaves the last one to come out of its wait.
    private static final long TURNOVER_NANOS = 20_000;
    private static final long RETRY_NANOS = 1_000_000_000;

    /** A thread's part in polling. */
    static final class Turn {
        private Epoll.@Nullable Events events;
        private volatile boolean alerted;

        /** Null while there is no memory for them, and the thread leaves polling to others. */
        private Epoll.@Nullable Events events() {
            try {
                if (events == null) events = new Epoll.Events();
                return events;
            } catch (OutOfMemoryError e) {
                return null;
            }
        }

        /** For its own thread, as that ends. */
        void end() {
            if (events != null) events.free();
            events = null;
        }
    }

    final Descriptors descriptors = new Descriptors();
    private final Scheduler scheduler;
    private final AtomicReference<@Nullable Turn> polling = new AtomicReference<>();
    private volatile @Nullable Epoll epoll;

    /** The set, once a goroutine has waited on it. */
    private volatile @Nullable Epoll inUse;

    private volatile boolean polledLately;

    // For sysmon.
    private final Turn sysmonsTurn = new Turn();
    private volatile long nextSetUp;

    Netpoller(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    boolean isInUse() {
        return inUse != null;
    }

    // For goroutines

    @Override
    public boolean servesCaller() {
        Fiber fiber = Fiber.current();
        return fiber != null && fiber.scheduler == scheduler;
    }

    @Override
    @SuppressWarnings("NullAway") // the hook is installed after the set is made, and serves only fibers
    public void begin(int fd, boolean forWriting) throws IOException {
        descriptors.get(fd).await(epoll, Fiber.current(), forWriting);
        if (inUse != null) return;
        inUse = epoll;
        Machine m = Machine.enter();
        try {
            scheduler.idle.alertWatcher();
        } finally {
            Machine.exit(m);
        }
    }

    @Override
    public void end(int fd, boolean forWriting) {
        descriptors.get(fd).stopWaiting(forWriting);
    }

    // For Ms

    /** Collects events without waiting, unless another thread is at it. True if there are any to {@link #deliver}. */
    boolean poll(Turn turn) {
        Epoll set = inUse;
        if (set == null || polling.get() != null) return false;
        Epoll.Events events = turn.events();
        if (events == null || !polling.compareAndSet(null, turn)) return false;
        try {
            set.poll(events);
        } finally {
            polling.setRelease(null);
        }
        if (!polledLately) polledLately = true;
        return events.count() > 0;
    }

    /** The watcher's wait, which {@link #alert} ends. True if there are events to {@link #deliver}. */
    boolean await(Turn turn, long nanos) {
        Epoll set = inUse;
        Epoll.Events events = set == null ? null : turn.events();
        if (set == null || events == null || !polling.compareAndSet(null, turn)) {
            LockSupport.parkNanos(set == null ? nanos : Math.min(nanos, TURNOVER_NANOS));
            return false;
        }
        try {
            if (!turn.alerted) set.await(events, nanos); // mirrors alert
        } finally {
            polling.setRelease(null);
            turn.alerted = false;
        }
        polledLately = true;
        return events.count() > 0;
    }

    /** Ends the current or next wait of an idle M. */
    void alert(Machine m) {
        m.pollingTurn.alerted = true;
        Epoll set = inUse;
        if (set != null && polling.get() == m.pollingTurn) set.interrupt();
        else LockSupport.unpark(m);
    }

    boolean hasEvents(Turn turn) {
        return turn.events != null && turn.events.count() > 0;
    }

    /** Wakes the goroutines that the turn's events are for. */
    void deliver(Turn turn) {
        Epoll.Events events = Objects.requireNonNull(turn.events);
        for (int i = 0; i < events.count(); i++)
            descriptors.get(events.descriptor(i)).signal(events.mask(i));
        events.clear();
    }

    // For sysmon

    /** Polls if nobody has since the last pass, which covers Ps that never run out of work. */
    void backstop() {
        if (scheduler.isShared()
                && nextSetUp <= Clock.SYSTEM.now()
                && PollerHook.isWanted()
                && Headroom.allowsNewClasses()) {
            Thread thread = Carrier.newServiceThread("gosched-netpoller-setup", this::setUp);
            nextSetUp = NEVER;
            if (!scheduler.machines.tryStart(thread)) nextSetUp = Clock.SYSTEM.after(RETRY_NANOS);
        }
        if (!polledLately && poll(sysmonsTurn)) deliver(sysmonsTurn);
        if (polledLately) polledLately = false;
    }

    private void setUp() {
        try {
            Epoll set = epoll != null ? epoll : new Epoll();
            sysmonsTurn.events = new Epoll.Events();
            set.await(sysmonsTurn.events, 0); // links all that Ms will call inside their gates
            epoll = set;
            ProcessFence.link();
            PollerHook.install(this);
        } catch (IOException | OutOfMemoryError shortage) {
            nextSetUp = Clock.SYSTEM.after(RETRY_NANOS); // the JDK's pollers serve until then
        }
    }
}
