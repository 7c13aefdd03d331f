package dev.gosched.internal.netpoll;

import dev.gosched.internal.os.Epoll;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Fiber;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Passes the edge-triggered events of one file descriptor to its one reader and one writer. An event that arrives while
 * nobody waits is kept. It is dropped only just before an I/O attempt, which will see the same readiness.
 */
final class Descriptor {
    private static final VarHandle READER = Handles.field(MethodHandles.lookup(), "reader", Object.class);
    private static final VarHandle WRITER = Handles.field(MethodHandles.lookup(), "writer", Object.class);
    private static final Object READY = new Object();

    private final int fd;

    // Each is null, READY or the waiting fiber.
    private volatile @Nullable Object reader;
    private volatile @Nullable Object writer;

    /** Whether we will be told when this socket closes. If so, it need not be registered again for each wait. */
    private volatile boolean tracked;

    /** The events for which the current socket is known to be registered. */
    private volatile int registered;

    /** The events that have been requested for this descriptor number. Guarded by this. */
    private int interest;

    Descriptor(int fd) {
        this.fd = fd;
    }

    /** Arranges to wake the fiber, whose I/O has just found the descriptor not ready, and which parks next. */
    void await(Epoll epoll, Fiber fiber, boolean forWriting) throws IOException {
        int event = forWriting ? Epoll.WRITABLE : Epoll.READABLE;
        if ((registered & event) == 0) {
            stopWaiting(forWriting); // registering reports the present state afresh
            register(epoll, event);
        }
        boolean waits = forWriting ? WRITER.compareAndSet(this, null, fiber) : READER.compareAndSet(this, null, fiber);
        if (!waits) fiber.unpark();
    }

    private synchronized void register(Epoll epoll, int event) throws IOException {
        boolean likelyKnown = interest != 0;
        boolean lasts = tracked;
        interest |= event;
        epoll.watch(fd, interest, likelyKnown);
        if (lasts) registered = interest;
    }

    void stopWaiting(boolean forWriting) {
        if (forWriting) writer = null;
        else reader = null;
    }

    void signal(int events) {
        if ((events & ~Epoll.WRITABLE) != 0 && reader != READY) wake(READER.getAndSet(this, READY));
        if ((events & (Epoll.WRITABLE | Epoll.BROKEN)) != 0 && writer != READY) wake(WRITER.getAndSet(this, READY));
    }

    private static void wake(@Nullable Object waiting) {
        if (waiting instanceof Fiber fiber) fiber.wake();
    }

    void beforeRead() {
        if (!tracked) tracked = true;
        if (reader == READY) reader = null;
    }

    /** Closing takes a socket out of the epoll set, and frees its number for another. */
    synchronized void closing() {
        tracked = false;
        registered = 0;
        interest = 0;
    }
}
