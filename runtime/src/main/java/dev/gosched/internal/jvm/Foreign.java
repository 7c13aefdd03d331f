package dev.gosched.internal.jvm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** Calls into the C library and the JVM. First use costs a tenth of a second, so it belongs on a background thread. */
@SuppressWarnings("restricted")
public final class Foreign {
    static {
        Module self = Foreign.class.getModule();
        if (self.isNamed()) Jdk.LANG.addEnableNativeAccess(self.getLayer(), self.getName());
        else Jdk.LANG.addEnableNativeAccessToAllUnnamed();
    }

    public static final Linker LINKER = Linker.nativeLinker();

    private static final MethodHandle CALL =
            LINKER.downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Foreign() {}

    /**
     * A function of the JVM, or of the C library that it is linked to. The JDK's default look-up would open a file, and
     * stay broken for the whole program if descriptors had run out just then. The JVM's library is open already.
     */
    public static MemorySegment function(String name) {
        Path jvm = Path.of(System.getProperty("sun.boot.library.path"), "server", System.mapLibraryName("jvm"));
        return SymbolLookup.libraryLookup(jvm, Arena.global()).findOrThrow(name);
    }

    /**
     * Calls a function of up to four integers or pointers. They travel in registers, so it ignores those that it does not
     * take. Cast the result if the function returns an {@code int}. Once linked, it needs no memory.
     */
    public static long call(MemorySegment function, long a, long b, long c, long d) {
        try {
            return (long) CALL.invokeExact(function, a, b, c, d);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }
}
