package dev.gosched.internal.jvm.sockets;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import dev.gosched.internal.jvm.Jdk;
import java.io.FileDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Sees the reads and closes of every {@code Socket} and {@code SocketChannel}. The JDK's pollers know only a descriptor's
 * number, which the next socket may reuse, so they must register it for each wait. With this the netpoller need not.
 */
public final class SocketHook {
    /** Called on whichever thread uses the socket. Reads of one socket never overlap, nor does its close. */
    public interface Sockets {
        void reading(int fd);

        void closing(int fd);
    }

    private static final Class<?> DISPATCHER = Jdk.type("sun.nio.ch.SocketDispatcher");
    private static final long DESCRIPTOR = Jdk.offset(FileDescriptor.class, "fd");
    private static final MethodHandle READ =
            Jdk.staticMethod(DISPATCHER, "read0", int.class, FileDescriptor.class, long.class, int.class);
    private static final MethodHandle CLOSE =
            Jdk.staticMethod(DISPATCHER.getSuperclass(), "close0", void.class, FileDescriptor.class);

    private final Sockets sockets;

    private SocketHook(Sockets sockets) {
        this.sockets = sockets;
    }

    /** Call this only at start-up, on Linux. Compiled code would keep using the constants that it replaces. */
    public static void install(Sockets sockets) {
        Object dispatcher = new SocketHook(sockets).asDispatcher();
        Jdk.replaceStaticField(Jdk.type("sun.nio.ch.NioSocketImpl"), "nd", dispatcher);
        Jdk.replaceStaticField(Jdk.type("sun.nio.ch.SocketChannelImpl"), "nd", dispatcher);
    }

    private Object asDispatcher() {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        return new Subclass(DISPATCHER)
                .override(
                        "read", Jdk.bound(lookup, this, "read", int.class, FileDescriptor.class, long.class, int.class))
                .override("close", Jdk.bound(lookup, this, "close", void.class, FileDescriptor.class))
                .instantiate();
    }

    @SuppressWarnings("UnusedMethod")
    private int read(FileDescriptor socket, long address, int length) throws Throwable {
        sockets.reading(UNSAFE.getInt(socket, DESCRIPTOR));
        return (int) READ.invokeExact((Object) socket, address, length);
    }

    @SuppressWarnings("UnusedMethod")
    private void close(FileDescriptor socket) throws Throwable {
        sockets.closing(UNSAFE.getInt(socket, DESCRIPTOR));
        CLOSE.invokeExact((Object) socket);
    }
}
