package dev.gosched.internal.group;

import dev.gosched.internal.os.OsThread;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Charges all of one M's CPU time to groups. Reading the thread's CPU clock costs as much as several switches, so a
 * short stretch is charged by the wall clock, and the next real reading corrects any error.
 */
public final class CpuMeter {
    private static final long SHORT_NANOS = 50_000;

    private final AtomicLong measured = new AtomicLong();

    // Written by the M. Others read them as hints.
    private Group group = Groups.DEFAULT;
    private long since;
    private long estimated;

    private @Nullable Group suspected;

    /** The group whose code the M runs, or ran last. */
    public Group group() {
        return group;
    }

    /** Called by the M as it starts to run that group's code. */
    public void switchTo(Group next, @Nullable OsThread os) {
        if (next == group) return;
        long now = System.nanoTime();
        long stretch = now - since;
        if (stretch >= 0 && stretch < SHORT_NANOS) {
            estimated += stretch;
            group.addCpuTime(stretch);
        } else if (os != null) {
            settle(os.cpuTime());
        }
        since = now;
        group = next;
    }

    /** For any thread: charges what the M has used and has not been charged for, given its CPU time. */
    public void settle(long cpuTime) {
        Group current = group;
        long before = measured.get();
        long owed = cpuTime - estimated - before;
        if (owed > 0 && measured.compareAndSet(before, before + owed)) current.addCpuTime(owed);
    }

    /**
     * Called by sysmon with the group of the M's goroutine. If it differs from the M's group twice in a row, another
     * thread has moved the goroutine, and the meter follows.
     */
    public void follow(Group actual) {
        if (actual != group && actual == suspected) group = actual;
        suspected = actual != group ? actual : null;
    }
}
