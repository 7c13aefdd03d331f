package dev.gosched.bench.workload;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;

/** The POSIX calls that the benchmarks need. */
@SuppressWarnings("restricted")
final class Libc {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle CLOCK = function("clock", JAVA_LONG);

    private Libc() {}

    /** CPU time of all threads, to the microsecond; the JDK's own figure moves in 10 ms steps. */
    static long processCpuNanos() {
        try {
            return 1_000 * (long) CLOCK.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static void makeFifo(Path path) {
        try (var arena = Arena.ofConfined()) {
            MethodHandle mkfifo = function("mkfifo", JAVA_INT, ADDRESS, JAVA_INT);
            call("mkfifo " + path, mkfifo, arena.allocateFrom(path.toString()), 0600);
        }
    }

    /** Wraps the task in a call to native code and back, which pins a virtual thread. */
    static Work belowNativeFrame(Runnable task) throws ReflectiveOperationException {
        var run = MethodHandles.lookup()
                .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                .bindTo(task);
        var stub = LINKER.upcallStub(run, FunctionDescriptor.ofVoid(), Arena.ofAuto());
        MethodHandle downcall = LINKER.downcallHandle(stub, FunctionDescriptor.ofVoid());
        return () -> call("upcall", downcall);
    }

    /** A pipe that is read by a blocking foreign call. */
    static final class Pipe implements AutoCloseable {
        private static final MethodHandle PIPE = function("pipe", JAVA_INT, ADDRESS);
        private static final MethodHandle CLOSE = function("close", JAVA_INT, JAVA_INT);
        private static final MethodHandle READ = function("read", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
        private static final MethodHandle WRITE = function("write", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);

        private final Arena arena = Arena.ofAuto();
        private final int[] ends;

        Pipe() {
            var descriptors = arena.allocate(JAVA_INT, 2);
            call("pipe", PIPE, descriptors);
            ends = descriptors.toArray(JAVA_INT);
        }

        void readByte() {
            call("read", READ, ends[0], arena.allocate(1), 1L);
        }

        void writeBytes(long count) {
            call("write", WRITE, ends[1], arena.allocate(count), count);
        }

        @Override
        public void close() {
            call("close", CLOSE, ends[0]);
            call("close", CLOSE, ends[1]);
        }
    }

    private static MethodHandle function(String name, MemoryLayout result, MemoryLayout... params) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, params));
    }

    private static void call(String what, MethodHandle function, Object... args) {
        Object result;
        try {
            result = function.invokeWithArguments(args);
        } catch (Throwable e) {
            throw new IllegalStateException(what + " failed", e);
        }
        if (result instanceof Number status && status.longValue() < 0) {
            throw new IllegalStateException(what + " failed");
        }
    }
}
