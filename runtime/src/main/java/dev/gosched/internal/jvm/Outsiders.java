package dev.gosched.internal.jvm;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gosched.internal.jvm.release.Release;
import java.io.File;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells deadlock detection whether the program's code could start to run on a thread that it does not watch. */
public final class Outsiders {
    private static final Set<String> JVM_THREADS = Set.of(
            "Reference Handler",
            "Finalizer",
            "Signal Dispatcher",
            "Notification Thread",
            "Common-Cleaner",
            "Attach Listener",
            "DestroyJavaVM",
            "VirtualThread-unblocker");

    // The JDK's native libraries that call Java code only on a thread that called them. JMX's notifications need
    // management_ext as well, which gosched's own use of the beans does not load.
    private static final Set<String> PASSIVE_LIBRARIES =
            Set.of("java", "jimage", "nio", "net", "extnet", "zip", "instrument", "management");

    /** The name of the shutdown hook that cancels a context. */
    public static final String SHUTDOWN_CONTEXT_HOOK = "gosched-shutdown";

    private Outsiders() {}

    /** Whether it is one of the JVM's own threads, or one of ours. */
    public static boolean isService(Thread thread) {
        return thread.getThreadGroup() == ServiceThreads.GROUP || JVM_THREADS.contains(thread.getName());
    }

    /** The signature of gosched's one upcall. The last parameter is there only to tell it from any of the program's. */
    public static FunctionDescriptor ownUpcall() {
        return FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_CHAR);
    }

    /** Whether the program has a context that the JVM's shutdown will cancel. */
    public static boolean awaitsShutdown() {
        return shutdownHooks().stream().anyMatch(hook -> hook.getName().equals(SHUTDOWN_CONTEXT_HOOK));
    }

    /** Whether the program's code could start to run although all of its threads wait. If in doubt, it returns true. */
    public static boolean mayCallIn() {
        return !shutdownHooks().stream().allMatch(Outsiders::isService)
                || hasSignalHandler()
                || hasFinalizer()
                || hasNativeHostOrAgent()
                || hasActiveLibrary()
                || hasUpcall();
    }

    private static List<Thread> shutdownHooks() {
        Class<?> shutdown = Jdk.type("java.lang.ApplicationShutdownHooks");
        synchronized (shutdown) {
            // The map is null once the hooks have started, and they are then threads like any other.
            if (!(Jdk.staticField(shutdown, "hooks") instanceof Map<?, ?> hooks)) return List.of();
            return hooks.keySet().stream().map(Thread.class::cast).toList();
        }
    }

    private static boolean hasSignalHandler() {
        Map<?, ?> handlers = (Map<?, ?>) Jdk.staticField(Jdk.type("jdk.internal.misc.Signal"), "handlers");
        for (Object handler : handlers.values().toArray()) {
            if (!handler.getClass().getName().startsWith("java.lang.Terminator")) return true;
        }
        return false;
    }

    /** The JDK's own finalizers, such as that of the source launcher's zip file system, call no code of the program's. */
    private static boolean hasFinalizer() {
        Class<?> finalizer = Jdk.type("java.lang.ref.Finalizer");
        synchronized (Jdk.staticField(finalizer, "lock")) {
            Object entry = Jdk.staticField(finalizer, "unfinalized");
            for (; entry != null; entry = field(entry, finalizer.getName(), "next")) {
                Object object = field(entry, "java.lang.ref.Reference", "referent");
                ClassLoader loader = object == null ? null : object.getClass().getClassLoader();
                if (loader != null && loader != ClassLoader.getPlatformClassLoader()) return true;
            }
        }
        return false;
    }

    private static boolean hasNativeHostOrAgent() {
        return !"SUN_STANDARD".equals(System.getProperty("sun.java.launcher")) || Launch.hasNativeAgent("");
    }

    private static boolean hasActiveLibrary() {
        // Without this module, the management library sends the notifications itself.
        if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) return true;
        Set<?> loaded = (Set<?>) Jdk.staticField(Jdk.type(Release.NATIVE_LIBRARIES), "loadedLibraryNames");
        for (Object path : loaded) {
            String file = new File((String) path).getName();
            if (PASSIVE_LIBRARIES.stream().map(System::mapLibraryName).noneMatch(file::equals)) return true;
        }
        return false;
    }

    /** The linker keeps an entry for each signature for which it has ever made an upcall stub. */
    private static boolean hasUpcall() {
        Object stubs = field(Linker.nativeLinker(), "jdk.internal.foreign.abi.AbstractLinker", "UPCALL_CACHE");
        Map<?, ?> made = (Map<?, ?>) field(stubs, "jdk.internal.foreign.abi.SoftReferenceCache", "cache");
        return made.keySet().stream()
                .map(request -> field(request, "jdk.internal.foreign.abi.AbstractLinker$LinkRequest", "descriptor"))
                .anyMatch(signature -> !signature.equals(ownUpcall()));
    }

    private static Object field(Object owner, String type, String name) {
        return Jdk.UNSAFE.getReference(owner, Jdk.offset(Jdk.type(type), name));
    }
}
