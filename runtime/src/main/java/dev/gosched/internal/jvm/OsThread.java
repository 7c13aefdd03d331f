package dev.gosched.internal.jvm;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.management.ThreadMXBean;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * What the OS knows of a platform thread. {@code Thread.getState} is no help: it says RUNNABLE in a native call and
 * while waiting for a class initialiser. One observer at a time may use an instance.
 */
public final class OsThread {
    public static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    // Found on first use, to keep them out of start-up. A class initialiser that met a full heap would fail for ever.
    private static volatile @Nullable ThreadMXBean clocks;
    private static volatile @Nullable MethodHandle open;

    private final long threadId;
    private final @Nullable String stat;
    private long cpuAtLastLook;
    private long lastLook;

    private OsThread(long threadId, @Nullable String stat) {
        this.threadId = threadId;
        this.stat = stat;
    }

    /** The calling platform thread. */
    public static OsThread current() {
        return new OsThread(Thread.currentThread().threadId(), LINUX ? ownStatFile() : null);
    }

    /** Processor time used so far, in nanoseconds; negative if it is not measured. */
    public long cpuTime() {
        ThreadMXBean known = clocks;
        if (known == null && !Headroom.allowsNewClasses()) return -1;
        try {
            if (known == null) clocks = known = Management.threads();
        } catch (LinkageError brokenByAFullHeap) {
            return -1;
        }
        return known.getThreadCpuTime(threadId);
    }

    /**
     * Whether the thread is waiting for something other than a core. Only Linux can tell the two apart; elsewhere it
     * means that the thread has not run since the last call.
     */
    public boolean isBlocked() {
        long now = System.nanoTime();
        long cpu = clocks == null && stat != null ? 0 : cpuTime(); // the file alone will do, and loads no classes
        long used = cpu - cpuAtLastLook;
        boolean busy = cpu > 0 && used > (now - lastLook) / 4 * 3;
        cpuAtLastLook = cpu;
        lastLook = now;
        if (busy) return false; // spares a read of the file, which costs ten times more
        if (stat == null) return used == 0;
        try {
            String line = Procfs.readStart(stat);
            return !line.startsWith(") R", line.lastIndexOf(')'));
        } catch (IOException outOfDescriptors) {
            return used == 0;
        }
    }

    private static @Nullable String ownStatFile() {
        try {
            return new File("/proc/thread-self/stat").getCanonicalPath();
        } catch (IOException noProcFileSystem) {
            return null;
        }
    }

    /** Opens a file behind the JDK's back: its way registers with a cleaner, whose lock a frozen goroutine may hold. */
    private static final class Procfs {
        // Enough to reach the state, which follows the name.
        private static final int PREFIX_BYTES = 64;

        static String readStart(String path) throws IOException {
            MethodHandle opener = open;
            if (opener == null) open = opener = Jdk.method(FileInputStream.class, "open0", void.class, String.class);
            FileInputStream in = new FileInputStream(new FileDescriptor());
            try {
                opener.invokeExact((Object) in, (Object) path);
                byte[] bytes = new byte[PREFIX_BYTES];
                return new String(bytes, 0, Math.max(in.read(bytes), 0), Charset.defaultCharset());
            } catch (IOException e) {
                throw e;
            } catch (Throwable e) {
                throw Jdk.unchecked(e);
            } finally {
                in.close(); // not as a resource: the JVM reuses one OutOfMemoryError, which cannot suppress itself
            }
        }
    }
}
