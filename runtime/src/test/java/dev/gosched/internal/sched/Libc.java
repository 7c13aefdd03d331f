package dev.gosched.internal.sched;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.os.ProcessFence;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** Linux calls with which tests block a thread, or have one refused. */
@SuppressWarnings("restricted")
final class Libc {
    static {
        ProcessFence.link(); // grants native access, so that the JVM prints no warning
    }

    static final long UNLIMITED = -1;

    private static final int RLIMIT_AS = 9;
    private static final MethodHandle USLEEP = function("usleep", JAVA_INT);

    private Libc() {}

    /** A signal may end it early. */
    static void sleep(int micros) {
        call(USLEEP, micros);
    }

    static Path makeFifo(Path path) {
        try (var arena = Arena.ofConfined()) {
            assertThat(call(function("mkfifo", ADDRESS, JAVA_INT), arena.allocateFrom(path.toString()), 0600))
                    .isZero();
            return path;
        }
    }

    /** Opens for reading, which waits until the FIFO has a writer. */
    static void openAndClose(Path fifo) {
        try (var arena = Arena.ofConfined()) {
            int descriptor = call(function("open", ADDRESS, JAVA_INT), arena.allocateFrom(fifo.toString()), 0);
            assertThat(call(function("close", JAVA_INT), descriptor)).isZero();
        }
    }

    static void limitAddressSpace(long bytes) {
        try (var arena = Arena.ofConfined()) {
            var limits = arena.allocateFrom(JAVA_LONG, bytes, UNLIMITED);
            assertThat(call(function("setrlimit", JAVA_INT, ADDRESS), RLIMIT_AS, limits))
                    .isZero();
        }
    }

    private static MethodHandle function(String name, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
    }

    private static int call(MethodHandle function, Object... arguments) {
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
