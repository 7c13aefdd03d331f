package dev.gosched.internal.jvm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Asks Linux for a short time slice. Since 6.12 a thread that has one takes a busy core as it wakes, and does not wait for
 * the next tick. It needs no privilege and gains no larger share; older kernels ignore it.
 */
public enum OsSlice {
    // Each thread gets a longer slice than the one that wakes it, or it would take the waker's core in mid-pass.
    SYSMON(100_000),
    FREEZER(250_000),
    IDLE_MACHINE(400_000),
    DEFAULT(0);

    private static final long SCHED_SETATTR = switch (System.getProperty("os.arch")) {
        case "amd64" -> 314;
        case "aarch64" -> 274;
        default -> 0;
    };

    // Of struct sched_attr.
    private static final int SIZE = 48;
    private static final long NICE = 16;
    private static final long RUNTIME = 24;

    private static final int ORDINARY_POLICY = 0;

    private final long nanos;

    OsSlice(long nanos) {
        this.nanos = nanos;
    }

    /** For the calling platform thread, and those that it starts. Slow at first; see {@link Foreign}. */
    public void request() {
        requestFor(0);
    }

    /** For the thread with that id in the OS. */
    void requestFor(long thread) {
        if (!OsThread.LINUX || SCHED_SETATTR == 0) return;
        if ((int) Foreign.call(Foreign.libc("sched_getscheduler"), thread, 0, 0, 0) != ORDINARY_POLICY) return;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = arena.allocate(SIZE, Long.BYTES);
            attributes.set(JAVA_INT, 0, SIZE);
            attributes.set(JAVA_INT, NICE, (int) Foreign.call(Foreign.libc("getpriority"), 0, thread, 0, 0));
            attributes.set(JAVA_LONG, RUNTIME, nanos);
            Foreign.call(Foreign.libc("syscall"), SCHED_SETATTR, thread, attributes.address(), 0);
        }
    }
}
