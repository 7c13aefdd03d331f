package dev.gosched.internal.os;

import dev.gosched.internal.jvm.Foreign;
import dev.gosched.internal.jvm.Jdk;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Linux. All the system calls that are made here and in {@link Epoll} are in systemd's {@code @system-service} set. */
final class Linux implements Os {
    private static final long MEMBARRIER = switch (System.getProperty("os.arch")) {
        case "amd64" -> 324;
        case "aarch64" -> 283;
        default -> 0;
    };
    private static final long EXPEDITED = 8;
    private static final long REGISTER_EXPEDITED = 16;

    private volatile @Nullable MemorySegment syscall;

    @Override
    public OsThread currentThread() {
        try {
            return new Task(new File("/proc/thread-self/stat").getCanonicalPath());
        } catch (IOException noProcFileSystem) {
            return new OsThread();
        }
    }

    @Override
    public boolean hasEpoll() {
        return true;
    }

    @Override
    public boolean linkProcessFence() {
        if (MEMBARRIER != 0) syscall = Foreign.function("syscall");
        return membarrier(REGISTER_EXPEDITED) && membarrier(EXPEDITED);
    }

    @Override
    public boolean fenceAllThreads() {
        return membarrier(EXPEDITED);
    }

    private boolean membarrier(long command) {
        MemorySegment function = syscall;
        return function != null && Foreign.call(function, MEMBARRIER, command, 0, 0) == 0;
    }

    /** A thread whose file in {@code /proc} tells whether it sleeps or only waits for a core. */
    private static final class Task extends OsThread {
        // Enough to reach the state, which follows the name.
        private static final int PREFIX_BYTES = 64;

        private static volatile @Nullable MethodHandle open;

        private final String stat;

        Task(String stat) {
            this.stat = stat;
        }

        @Override
        boolean isAsleep(long stalledFor, boolean isMostlyIdle) {
            try {
                String line = readStart();
                return !line.startsWith(") R", line.lastIndexOf(')'));
            } catch (IOException outOfDescriptors) {
                return super.isAsleep(stalledFor, isMostlyIdle);
            }
        }

        /**
         * Opens the file directly. The usual constructor registers with a cleaner, whose lock a frozen goroutine may
         * hold.
         */
        private String readStart() throws IOException {
            MethodHandle opener = open;
            if (opener == null) open = opener = Jdk.method(FileInputStream.class, "open0", void.class, String.class);
            FileInputStream in = new FileInputStream(new FileDescriptor());
            try {
                opener.invokeExact((Object) in, (Object) stat);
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
