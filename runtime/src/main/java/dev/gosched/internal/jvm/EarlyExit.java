package dev.gosched.internal.jvm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gosched.internal.jvm.release.Release;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.reflect.Method;

/** Ends a JVM whose agent is still starting. It must work on unsupported JDKs, so it cannot use {@link Jdk}. */
public final class EarlyExit {
    private EarlyExit() {}

    /** Exits the process. Where {@code System.exit} would wait for the agent to return, it calls the C library. */
    @SuppressWarnings("restricted")
    public static void exit(int status) {
        try {
            if (!Release.EXIT_AWAITS_AGENTS) return;
            silenceNativeAccessWarning();
            Linker linker = Linker.nativeLinker();
            linker.downcallHandle(linker.defaultLookup().findOrThrow("_exit"), FunctionDescriptor.ofVoid(JAVA_INT))
                    .invokeExact(status);
        } catch (Throwable noNativeAccess) {
            // Only System.exit is left, with its wait.
        } finally {
            System.exit(status);
        }
    }

    private static void silenceNativeAccessWarning() {
        try {
            Method enable = Module.class.getDeclaredMethod("addEnableNativeAccessToAllUnnamed");
            enable.setAccessible(true);
            enable.invoke(null);
        } catch (ReflectiveOperationException unknownJdk) {
            // The JVM prints its warning after our line.
        }
    }
}
