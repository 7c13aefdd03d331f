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

    // Of the stat file, counting from 1.
    private static final int CORE_FIELD = 39;

    // Found on first use, to keep them out of start-up. A class initialiser that met a full heap would fail for ever.
    private static volatile @Nullable ThreadMXBean clocks;
    private static volatile @Nullable MethodHandle open;

    private final long threadId;
    private final @Nullable String stat;
    private final long osId;
    private @Nullable Boolean prompt;
    private long cpuAtLastLook;
    private long lastLook;

    private OsThread(long threadId, @Nullable String stat) {
        this.threadId = threadId;
        this.stat = stat;
        this.osId = stat == null ? 0 : idIn(stat);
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

    /** The core that it is on or last ran on, or -1 if that is not known. */
    public int core() {
        try {
            String line = stat == null ? "" : Procfs.readStart(stat);
            int start = line.lastIndexOf(')');
            for (int field = 2; field < CORE_FIELD && start >= 0; field++) start = line.indexOf(' ', start + 1);
            int end = line.indexOf(' ', start + 1);
            return start < 0 || end < 0 ? -1 : Integer.parseInt(line, start + 1, end, 10);
        } catch (IOException | NumberFormatException unreadable) {
            return -1;
        }
    }

    /** Chooses between taking a core from a hog at once, and being one. Only after {@link OsSlice#request} has linked. */
    public void preferPromptness(boolean wanted) {
        if (osId == 0 || (prompt != null && prompt == wanted)) return;
        prompt = wanted;
        (wanted ? OsSlice.IDLE_MACHINE : OsSlice.DEFAULT).requestFor(osId);
    }

    /** The path is {@code /proc/PID/task/ID/stat}, unless there is no such file system. */
    private static long idIn(String stat) {
        int start = stat.lastIndexOf("/task/");
        return start < 0 ? 0 : Long.parseLong(stat, start + "/task/".length(), stat.lastIndexOf('/'), 10);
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
        // Enough for every field up to the core.
        private static final int PREFIX_BYTES = 512;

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
