package dev.gosched.internal.netpoll;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.sockets.PollerHook;
import dev.gosched.internal.jvm.sockets.SocketHook;
import dev.gosched.internal.os.Epoll;
import dev.gosched.internal.os.Os;
import dev.gosched.internal.os.ProcessFence;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Poller;
import dev.gosched.internal.sched.Scheduler;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Wakes goroutines that wait for sockets, with no thread of its own. A P that runs out of work polls, the watcher waits
 * here until the next timer, and sysmon polls when nobody else has. Whoever gets the events runs the goroutines.
 *
 * <p>It is set up in the background when a virtual thread first waits for a socket. Until then, and on systems without
 * epoll, the JDK's pollers do the work.
 */
public final class Netpoller implements Poller, PollerHook.Waits {
    // How long the watcher parks before it tries again, if another thread is still polling.
    private static final long TURNOVER_NANOS = 20_000;
    private static final long RETRY_NANOS = 1_000_000_000;

    private final Scheduler scheduler;
    private final Descriptors descriptors = new Descriptors();
    private final AtomicReference<@Nullable Session> polling = new AtomicReference<>();
    private volatile @Nullable Epoll epoll;
    /** The same as {@code epoll}, but null until a goroutine has waited on it. */
    private volatile @Nullable Epoll inUse;

    private volatile boolean polledLately;
    private volatile long nextSetUp;

    public Netpoller(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Lets each socket be registered once, and not for every wait. It is safe only before the program runs. */
    public void followSockets() {
        if (Os.CURRENT.hasEpoll()) SocketHook.install(descriptors);
    }

    @Override
    public boolean isInUse() {
        return inUse != null;
    }

    @Override
    public Session open(Thread thread) {
        return new EpollSession(thread);
    }

    // For goroutines

    @Override
    public boolean servesCaller() {
        Fiber fiber = Fiber.current();
        return fiber != null && fiber.scheduler() == scheduler;
    }

    @Override
    @SuppressWarnings("NullAway") // the hook is installed after the set is made, and serves only fibers
    public void begin(int fd, boolean forWriting) throws IOException {
        descriptors.get(fd).await(epoll, Fiber.current(), forWriting);
        Fiber.current().awaitsSocket = true;
        if (inUse != null) return;
        inUse = epoll;
        try (Machine.Entry _ = Machine.enter()) {
            scheduler.alertWatcher();
        }
    }

    @Override
    @SuppressWarnings("NullAway") // as above
    public void end(int fd, boolean forWriting) {
        Fiber.current().awaitsSocket = false;
        descriptors.get(fd).stopWaiting(forWriting);
    }

    // For sysmon

    /** Polls if nobody has since the last call, which covers Ps that never run out of work. */
    public void backstop(Session sysmons) {
        if (nextSetUp <= scheduler.now()
                && Os.CURRENT.hasEpoll()
                && PollerHook.isWanted()
                && ServiceThreads.mayLink()) {
            Thread thread = ServiceThreads.create("gosched-netpoller-setup", this::setUp);
            nextSetUp = NEVER;
            if (!ServiceThreads.tryStart(thread)) nextSetUp = scheduler.after(RETRY_NANOS);
        }
        if (!polledLately) sysmons.poll();
        if (polledLately) polledLately = false;
    }

    private void setUp() {
        try {
            Epoll set = epoll != null ? epoll : new Epoll();
            epoll = set;
            Epoll.Events events = new Epoll.Events();
            set.await(events, 0); // links all that Ms will call inside their gates
            events.free();
            ProcessFence.link();
            PollerHook.install(this);
        } catch (IOException | OutOfMemoryError shortage) {
            nextSetUp = scheduler.after(RETRY_NANOS); // the JDK's pollers serve until then
        }
    }

    private final class EpollSession extends Session {
        private Epoll.@Nullable Events events;
        private volatile boolean alerted;

        EpollSession(Thread thread) {
            super(thread);
        }

        /** Does nothing if another thread is polling. */
        @Override
        public boolean poll() {
            Epoll set = inUse;
            Epoll.Events own = set == null || polling.get() != null ? null : begin();
            if (set == null || own == null) return false;
            try {
                set.poll(own);
            } finally {
                polling.setRelease(null);
            }
            if (!polledLately) polledLately = true;
            return deliver();
        }

        @Override
        public boolean await(long nanos) {
            Epoll set = inUse;
            Epoll.Events own = set == null ? null : begin();
            if (set == null || own == null) return super.await(set == null ? nanos : Math.min(nanos, TURNOVER_NANOS));
            try {
                // Alert sets its flag and then reads polling, so one side sees the other.
                if (!alerted) set.await(own, nanos);
            } finally {
                polling.setRelease(null);
                alerted = false;
            }
            polledLately = true;
            return own.count() > 0;
        }

        /** Becomes the one thread that polls, and returns its buffer; null if another is, or there is no memory. */
        private Epoll.@Nullable Events begin() {
            try {
                if (events == null) events = new Epoll.Events();
                return polling.compareAndSet(null, this) ? events : null;
            } catch (OutOfMemoryError e) {
                return null;
            }
        }

        @Override
        public boolean deliver() {
            Epoll.Events own = events;
            if (own == null || own.count() == 0) return false;
            for (int i = 0; i < own.count(); i++)
                descriptors.get(own.descriptor(i)).signal(own.mask(i));
            own.clear();
            return true;
        }

        @Override
        public void alert() {
            alerted = true;
            Epoll set = inUse;
            if (set != null && polling.get() == this) set.interrupt();
            else super.alert();
        }

        @Override
        public void close() {
            if (events != null) events.free();
            events = null;
        }
    }
}
