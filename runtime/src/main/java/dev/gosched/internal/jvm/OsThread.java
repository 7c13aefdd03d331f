package dev.gosched.internal.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What the OS knows of a platform thread. {@code Thread.getState} is no help: it says RUNNABLE in a native call and
 * while waiting for a class initialiser. One observer at a time may use an instance.
 */
public final class OsThread {
    public static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    // Enough for the id, the name of at most 15 characters, and the state.
    private static final int STAT_PREFIX_BYTES = 48;

    private final long threadId;
    private final @Nullable File stat;
    private long cpuAtLastLook;
    private long lastLook;

    private OsThread(long threadId, @Nullable File stat) {
        this.threadId = threadId;
        this.stat = stat;
    }

    /** The calling platform thread. */
    public static OsThread current() {
        return new OsThread(Thread.currentThread().threadId(), LINUX ? ownStatFile() : null);
    }

    /** Processor time used so far, in nanoseconds. */
    public long cpuTime() {
        return Clocks.THREADS.getThreadCpuTime(threadId);
    }

    /**
     * Whether the thread is waiting for something other than a core. Only Linux can tell the two apart; elsewhere it
     * means that the thread has not run since the last call.
     */
    public boolean isBlocked() {
        long now = System.nanoTime();
        long cpu = cpuTime();
        long used = cpu - cpuAtLastLook;
        boolean busy = cpu > 0 && used > (now - lastLook) / 4 * 3;
        cpuAtLastLook = cpu;
        lastLook = now;
        if (busy) return false; // spares a read of the file, which costs ten times more
        if (stat == null) return used == 0;
        try (InputStream in = new FileInputStream(stat)) {
            String line = new String(in.readNBytes(STAT_PREFIX_BYTES), StandardCharsets.ISO_8859_1);
            return line.charAt(line.lastIndexOf(')') + 2) != 'R';
        } catch (IOException outOfDescriptors) {
            return used == 0;
        }
    }

    private static @Nullable File ownStatFile() {
        try {
            return new File("/proc/thread-self/stat").getCanonicalFile();
        } catch (IOException noProcFileSystem) {
            return null;
        }
    }

    // Loaded on first use, to keep the management classes out of start-up.
    private static final class Clocks {
        static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    }
}
