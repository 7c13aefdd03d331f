package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.internal.vm.StackableScope;
import jdk.internal.vm.ThreadContainer;
import jdk.internal.vm.ThreadContainers;

/** The JDK's own records of threads. */
public final class JdkThreads {
    private static final long ENCLOSING_SCOPE = Jdk.offset(StackableScope.class, "previous");

    private JdkThreads() {}

    public static List<Thread> platformThreads() {
        return List.of(LANG.getAllThreads());
    }

    /**
     * Every thread that a {@code jcmd} thread dump would show. The JDK's own walk is quadratic in executors.
     *
     * @param listed the threads of our {@link ThreadListing}, which would acquire JVMTI if it were asked
     */
    public static void forEach(Stream<Thread> listed, Consumer<Thread> action) {
        Queue<ThreadContainer> containers = new ArrayDeque<>();
        Consumer<Thread> visit = thread -> {
            action.accept(thread);
            Object scope = LANG.headStackableScope(thread);
            for (; scope != null; scope = UNSAFE.getReferenceVolatile(scope, ENCLOSING_SCOPE)) {
                if (scope instanceof ThreadContainer owned) containers.add(owned);
            }
        };
        listed.forEach(visit);
        containers.add(ThreadContainers.root());
        for (Object entry : (Set<?>) Jdk.staticField(ThreadContainers.class, "CONTAINER_REGISTRY")) {
            if (((Reference<?>) entry).get() instanceof ThreadContainer registered && !ThreadListing.owns(registered)) {
                containers.add(registered);
            }
        }
        while (!containers.isEmpty()) containers.remove().threads().forEach(visit);
    }

    /** Stops the JDK from keeping a virtual thread reachable. It does so only for those that belong to no executor. */
    public static void untrack(Thread thread) {
        if (isInRoot(thread)) ThreadContainers.root().remove(thread);
    }

    /** Undoes {@link #untrack}. */
    public static void track(Thread thread) {
        if (!isInRoot(thread)) return;
        ThreadContainers.root().add(thread);
        // It may have ended, and tried to remove itself, before the add.
        if (!thread.isAlive()) ThreadContainers.root().remove(thread);
    }

    private static boolean isInRoot(Thread thread) {
        return ThreadContainers.trackAllThreads() && LANG.threadContainer(thread) == ThreadContainers.root();
    }
}
