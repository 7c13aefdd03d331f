package dev.gosched.internal.jvm;

import java.util.Map;
import java.util.Set;

/** The ways in which a program's code can come to run, other than on an M. */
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

    private Outsiders() {}

    /** Whether it is one of the JVM's own threads, or one of ours. */
    public static boolean isService(Thread thread) {
        return thread.getThreadGroup() == Carrier.GROUP || JVM_THREADS.contains(thread.getName());
    }

    /** Whether a signal could run a shutdown hook, or a handler of the program's. */
    public static boolean anyAwaitsASignal() {
        Class<?> shutdown = Jdk.type("java.lang.ApplicationShutdownHooks");
        synchronized (shutdown) {
            if (!(Jdk.staticField(shutdown, "hooks") instanceof Map<?, ?> hooks) || !hooks.isEmpty()) return true;
        }
        Map<?, ?> handlers = (Map<?, ?>) Jdk.staticField(Jdk.type("jdk.internal.misc.Signal"), "handlers");
        for (Object handler : handlers.values().toArray()) {
            if (!handler.getClass().getName().startsWith("java.lang.Terminator")) return true;
        }
        return false;
    }
}
