package dev.gosched.internal.os;

import static dev.gosched.internal.jvm.Foreign.call;
import static dev.gosched.internal.jvm.Foreign.function;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A Linux epoll set that lasts as long as the process, and whose wait can be interrupted. The first use is slow: see
 * {@link Foreign}.
 */
public final class Epoll {
    public static final int READABLE = 0x1;
    public static final int WRITABLE = 0x4;

    /** Errors and hang-ups, which wake readers and writers alike. */
    public static final int BROKEN = 0x8 | 0x10;

    private static final int EDGE_TRIGGERED = 1 << 31;
    private static final int CLOSE_ON_EXEC = 0x80000;
    private static final int NON_BLOCKING = 0x800;
    private static final int ADD = 1;
    private static final int MODIFY = 3;

    // An event is a mask and 8 bytes of our own, packed on x86-64 alone.
    private static final int DATA_OFFSET = System.getProperty("os.arch").equals("amd64") ? 4 : 8;
    private static final int EVENT_BYTES = DATA_OFFSET + 8;
    private static final int MAX_EVENTS = 128;

    private static final long NANOS_PER_MILLI = 1_000_000;

    private static final MemorySegment CONTROL = function("epoll_ctl");
    private static final MemorySegment WAIT = function("epoll_wait");
    private static final MemorySegment PRECISE_POLL = function("ppoll");
    private static final MemorySegment READ = function("read");
    private static final MemorySegment WRITE = function("write");

    private final int epoll = (int) call(function("epoll_create1"), CLOSE_ON_EXEC, 0, 0, 0);
    private final int alarm = (int) call(function("eventfd"), 0, CLOSE_ON_EXEC | NON_BLOCKING, 0, 0);
    private final long one = UNSAFE.allocateMemory(Long.BYTES);

    public Epoll() throws IOException {
        UNSAFE.putLong(one, 1);
        if (epoll < 0 || alarm < 0 || !control(ADD, alarm, READABLE)) {
            for (int fd : new int[] {epoll, alarm}) call(function("close"), fd, 0, 0, 0);
            UNSAFE.freeMemory(one);
            throw new IOException("cannot create an epoll set");
        }
    }

    /**
     * Reports each change that makes the descriptor ready, from now until it is closed, and once if it is ready now.
     *
     * @param likelyKnown whether the set probably has it already, which decides what is tried first
     */
    public void watch(int fd, int events, boolean likelyKnown) throws IOException {
        int mask = events | EDGE_TRIGGERED;
        if (!control(likelyKnown ? MODIFY : ADD, fd, mask) && !control(likelyKnown ? ADD : MODIFY, fd, mask)) {
            throw new IOException("epoll_ctl failed for descriptor " + fd);
        }
    }

    /** Collects what is ready now. */
    public void poll(Events events) {
        collect(events, 0);
    }

    /** Collects what is ready, waiting for at most that long. One thread at a time may wait. */
    public void await(Events events, long nanos) {
        if (nanos >= NANOS_PER_MILLI) {
            collect(events, Math.min(nanos / NANOS_PER_MILLI, Integer.MAX_VALUE));
        } else if (becomesReady(events.address, nanos)) { // epoll_wait counts whole milliseconds
            collect(events, 0);
        }
        if (events.alarmRang) call(READ, alarm, events.address + (long) MAX_EVENTS * EVENT_BYTES, Long.BYTES, 0);
        events.alarmRang = false;
    }

    /** Ends the current or next {@link #await}. */
    public void interrupt() {
        call(WRITE, alarm, one, Long.BYTES, 0);
    }

    private void collect(Events events, long millis) {
        int count = Math.max((int) call(WAIT, epoll, events.address, MAX_EVENTS, millis), 0);
        events.alarmRang = false;
        for (int i = 0; i < count; i++) {
            if (events.descriptor(i) != alarm) continue;
            events.alarmRang = true;
            UNSAFE.copyMemory(events.at(--count), events.at(i), EVENT_BYTES);
        }
        events.count = count;
    }

    private boolean becomesReady(long scratch, long nanos) {
        long pollFd = scratch;
        long timeout = scratch + 8;
        UNSAFE.putInt(pollFd, epoll);
        UNSAFE.putShort(pollFd + 4, (short) READABLE);
        UNSAFE.putLong(timeout, 0);
        UNSAFE.putLong(timeout + 8, nanos);
        return (int) call(PRECISE_POLL, pollFd, 1, timeout, 0) > 0;
    }

    private boolean control(int operation, int fd, int mask) {
        long event = UNSAFE.allocateMemory(EVENT_BYTES);
        try {
            UNSAFE.putInt(event, mask);
            UNSAFE.putLong(event + DATA_OFFSET, fd);
            return (int) call(CONTROL, epoll, operation, fd, event) == 0;
        } finally {
            UNSAFE.freeMemory(event);
        }
    }

    /** One thread's buffer of events. An arena would count against the limit on direct memory, and take a shared lock. */
    public static final class Events {
        // With room for one more, as scratch space.
        private final long address = UNSAFE.allocateMemory((MAX_EVENTS + 1L) * EVENT_BYTES);
        private int count;
        private boolean alarmRang;

        public int count() {
            return count;
        }

        public void free() {
            UNSAFE.freeMemory(address);
        }

        public void clear() {
            count = 0;
        }

        public int descriptor(int index) {
            return (int) UNSAFE.getLong(at(index) + DATA_OFFSET);
        }

        public int mask(int index) {
            return UNSAFE.getInt(at(index));
        }

        private long at(int index) {
            return address + (long) index * EVENT_BYTES;
        }
    }
}
