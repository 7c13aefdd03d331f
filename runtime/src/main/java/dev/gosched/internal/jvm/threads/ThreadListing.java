package dev.gosched.internal.jvm.threads;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jdk.internal.vm.ThreadContainer;
import jdk.internal.vm.ThreadContainers;

/**
 * Shows virtual threads in {@code jcmd} thread dumps while their owner keeps track of them. The JDK would otherwise put
 * every one in a single shared hash table.
 */
public final class ThreadListing {
    static {
        Jdk.check();
    }

    // Not typed as a container, so that verifying this class loads none before the JDK has been opened.
    private final Object container;

    /** The listing lasts as long as it is reachable. */
    public ThreadListing(String name, Supplier<Stream<Thread>> threads) {
        container = Container.register(name, threads);
    }

    /** Starts a thread as a member of this listing. */
    public void start(Thread thread) {
        Jdk.LANG.start(thread, (ThreadContainer) container);
    }

    static boolean owns(Object container) {
        return container instanceof Container;
    }

    private static final class Container extends ThreadContainer {
        private final String name;
        private final Supplier<Stream<Thread>> threads;

        private Container(String name, Supplier<Stream<Thread>> threads) {
            super(true);
            this.name = name;
            this.threads = threads;
        }

        static Object register(String name, Supplier<Stream<Thread>> threads) {
            Container container = new Container(name, threads);
            ThreadContainers.registerContainer(container);
            return container;
        }

        @Override
        public String name() {
            return name;
        }

        /** The JVM crashes if a thread switches while a dump reads its stack. From JDK 26 it prevents that itself. */
        @Override
        public Stream<Thread> threads() {
            try {
                if (Release.GUARDS_STACK_WALKS) return threads.get();
                Jvmti.acquire();
                return DumpHold.each(threads.get());
            } catch (LinkageError classLoaderClosed) {
                return Stream.empty();
            }
        }
    }
}
