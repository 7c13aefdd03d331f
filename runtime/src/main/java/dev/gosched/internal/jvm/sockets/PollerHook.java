package dev.gosched.internal.jvm.sockets;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the JDK's socket code and its pollers. A virtual thread that is about to wait for a descriptor asks our
 * netpoller first; threads that it declines go to the JDK's pollers as before.
 */
public final class PollerHook {
    /** Called on the thread that waits, which parks between the two calls and tries its I/O again after them. */
    public interface Waits {
        /** Whether the calling thread's waits are ours. */
        boolean servesCaller();

        /** Arranges to unpark the caller when the descriptor is ready. */
        void begin(int fd, boolean forWriting) throws IOException;

        void end(int fd, boolean forWriting);
    }

    private static final Class<?> POLLER = Jdk.uninitialisedType("sun.nio.ch.Poller");

    private final Waits waits;
    private final Object[] originals;
    private final boolean forWriting;

    private PollerHook(Waits waits, Object[] originals, boolean forWriting) {
        this.waits = waits;
        this.originals = originals;
        this.forWriting = forWriting;
    }

    /**
     * Whether to install the hook, which is possible once a virtual thread has waited for a descriptor. The hook cannot
     * be removed and every socket passes through it, so it is left out if gosched's class loader may be closed.
     */
    public static boolean isWanted() {
        return !UNSAFE.shouldBeInitialized(POLLER) && Jdk.isLoadedForGood();
    }

    /** Whether a thread that is being started is one of the JDK's own pollers. */
    public static boolean isJdkPoller(Thread thread) {
        String name = thread.getName();
        if (name.startsWith("SubPoller-")) return UNSAFE.shouldBeInitialized(POLLER);
        return name.endsWith("-Read-Poller")
                && name.startsWith(Jdk.LANG.currentCarrierThread().getName());
    }

    /** Installs the hook. Threads may be waiting meanwhile, since each wait stays with the poller that it began on. */
    public static void install(Waits waits) {
        Object pollers = Jdk.staticField(POLLER, Release.POLLER_GROUP);
        Class<?> type = pollers.getClass();
        Object original = master(); // serves selectors, in the modes that have one
        if (original != null) {
            Object[] master = {original};
            replace(waits, master, false);
            UNSAFE.putReferenceVolatile(pollers, Jdk.offset(type, "masterPoller"), master[0]);
        }
        replace(waits, (Object[]) UNSAFE.getReference(pollers, Jdk.offset(type, "writePollers")), true);
        if (UNSAFE.getReference(pollers, Jdk.offset(type, "readPollers")) instanceof Object[] readers) {
            replace(waits, readers, false);
        } else {
            CarrierPollers.standInFor(pollers, waits);
        }
    }

    private static @Nullable Object master() {
        try {
            return Jdk.staticMethod(POLLER, "masterPoller", POLLER).invokeExact();
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    private static void replace(Waits waits, Object[] pollers, boolean forWriting) {
        PollerHook hook = new PollerHook(waits, pollers.clone(), forWriting);
        Class<?> subclass = new Subclass(POLLER)
                .override(
                        Release.START_POLL, Jdk.bound(MethodHandles.lookup(), hook, "register", void.class, int.class))
                .override(
                        Release.STOP_POLL,
                        Jdk.bound(MethodHandles.lookup(), hook, "deregister", void.class, int.class, boolean.class))
                .instantiate()
                .getClass();
        long map = Jdk.offset(POLLER, "map");
        for (int i = 0; i < pollers.length; i++) {
            Object standIn = Jdk.blankInstance(subclass);
            // Shared, so that the original's thread and a closing socket both find whoever waits.
            UNSAFE.putReference(standIn, map, UNSAFE.getReference(pollers[i], map));
            UNSAFE.storeFence();
            pollers[i] = standIn;
        }
    }

    @SuppressWarnings("UnusedMethod")
    private void register(int fd) throws Throwable {
        if (waits.servesCaller()) waits.begin(fd, forWriting);
        else Originals.REGISTER.invokeExact(original(fd), fd);
    }

    @SuppressWarnings("UnusedMethod")
    private void deregister(int fd, boolean polled) throws Throwable {
        if (waits.servesCaller()) waits.end(fd, forWriting);
        else Originals.DEREGISTER.invokeExact(original(fd), fd, polled);
    }

    private Object original(int fd) {
        return originals[fd & (originals.length - 1)];
    }

    private static final class Originals {
        static final MethodHandle REGISTER = Jdk.method(POLLER, Release.START_POLL, void.class, int.class);
        static final MethodHandle DEREGISTER =
                Jdk.method(POLLER, Release.STOP_POLL, void.class, int.class, boolean.class);
    }
}
