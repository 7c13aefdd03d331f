package dev.gosched.internal.jvm.sockets;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.release.Release;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Supports {@code -Djdk.pollerMode=3}, in which each carrier has a read poller that {@link PollerHook} cannot replace.
 * This replaces the whole group of pollers, and sends our threads' reads to the master poller, which is hooked.
 */
final class CarrierPollers {
    private static final Class<?> POLLER = Jdk.type("sun.nio.ch.Poller");
    private static final Class<?> GROUP = Jdk.type("sun.nio.ch.Poller$PollerPerCarrierPollerGroup");
    private static final Class<?> NET = Jdk.type("sun.nio.ch.Net");
    private static final int READABLE = UNSAFE.getShort(NET, Jdk.staticOffset(NET, "POLLIN"));

    private static final MethodHandle POLL_ONE =
            Jdk.method(POLLER, "poll", void.class, int.class, long.class, BooleanSupplier.class);
    private static final MethodHandle POLL_GROUP =
            Jdk.method(GROUP, "poll", void.class, int.class, int.class, long.class, BooleanSupplier.class);

    private final PollerHook.Waits waits;
    private final Object group;
    private final Object master;

    private CarrierPollers(PollerHook.Waits waits, Object group) {
        this.waits = waits;
        this.group = group;
        this.master = UNSAFE.getReference(group, Jdk.offset(GROUP, "masterPoller"));
    }

    /** Code that is compiled already keeps the original group, which goes on working. */
    static void standInFor(Object group, PollerHook.Waits waits) {
        MethodHandle poll = Jdk.bound(
                MethodHandles.lookup(),
                new CarrierPollers(waits, group),
                "poll",
                void.class,
                int.class,
                int.class,
                long.class,
                BooleanSupplier.class);
        Object standIn = new Subclass(GROUP).override("poll", poll).instantiate();
        for (String field : List.of("masterPoller", "readPollers", "writePollers")) {
            long offset = Jdk.offset(GROUP, field);
            UNSAFE.putReference(standIn, offset, UNSAFE.getReference(group, offset));
        }
        Jdk.replaceStaticField(POLLER, Release.POLLER_GROUP, standIn);
    }

    @SuppressWarnings("UnusedMethod")
    private void poll(int fd, int event, long nanos, BooleanSupplier isOpen) throws Throwable {
        if (event == READABLE && waits.servesCaller()) POLL_ONE.invokeExact(master, fd, nanos, (Object) isOpen);
        else POLL_GROUP.invokeExact(group, fd, event, nanos, (Object) isOpen);
    }
}
