package dev.gosched.internal.jvm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gosched.internal.jvm.release.Release;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.reflect.Method;

/** Ends a JVM whose agent is still starting. It serves the JDKs that we refuse, so it cannot count on {@link Jdk}. */
public final class EarlyExit {
    private EarlyExit() {}

    /** Leaves through the C library where {@code System.exit} would wait for the caller itself to return. */
    @SuppressWarnings("restricted")
    public static void exit(int status) {
        try {
            if (!Release.EXIT_AWAITS_AGENTS) return;
            silenceNativeAccessWarning();
            Linker linker = Linker.nativeLinker();
            linker.downcallHandle(linker.defaultLookup().findOrThrow("_exit"), FunctionDescriptor.ofVoid(JAVA_INT))
                    .invokeExact(status);
        } catch (Throwable noNativeAccess) {
            // The slow way is all there is.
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
