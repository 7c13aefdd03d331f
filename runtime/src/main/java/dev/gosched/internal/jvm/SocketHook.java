package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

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
        /**
         * A read is about to be made.
         *
         * @param mayWait whether the reader waits for input if it finds none
         * @return false if it is known to find none, and can be skipped
         */
        boolean beforeRead(int fd, boolean mayWait);

        /** A read got some input, but less than it had room for. */
        void drained(int fd);

        void closing(int fd);
    }

    private static final int UNAVAILABLE = -2;

    private static final Class<?> DISPATCHER = Jdk.type("sun.nio.ch.SocketDispatcher");
    private static final long DESCRIPTOR = Jdk.offset(FileDescriptor.class, "fd");
    private static final MethodHandle READ =
            Jdk.staticMethod(DISPATCHER, "read0", int.class, FileDescriptor.class, long.class, int.class);
    private static final MethodHandle CLOSE =
            Jdk.staticMethod(DISPATCHER.getSuperclass(), "close0", void.class, FileDescriptor.class);

    private final Sockets sockets;
    private final boolean mayWait;

    private SocketHook(Sockets sockets, boolean mayWait) {
        this.sockets = sockets;
        this.mayWait = mayWait;
    }

    /** Only at start-up, on Linux: compiled code would go on using the constants that this replaces. */
    public static void install(Sockets sockets) {
        new SocketHook(sockets, true).replaceDispatcherOf("sun.nio.ch.NioSocketImpl");
        new SocketHook(sockets, false).replaceDispatcherOf("sun.nio.ch.SocketChannelImpl");
    }

    private void replaceDispatcherOf(String socketClass) {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Object dispatcher = new Subclass(DISPATCHER)
                .override(
                        "read", Jdk.bound(lookup, this, "read", int.class, FileDescriptor.class, long.class, int.class))
                .override("close", Jdk.bound(lookup, this, "close", void.class, FileDescriptor.class))
                .instantiate();
        Jdk.replaceStaticField(Jdk.type(socketClass), "nd", dispatcher);
    }

    @SuppressWarnings("UnusedMethod")
    private int read(FileDescriptor socket, long address, int length) throws Throwable {
        int fd = UNSAFE.getInt(socket, DESCRIPTOR);
        if (!sockets.beforeRead(fd, mayWait)) return UNAVAILABLE;
        int count = (int) READ.invokeExact((Object) socket, address, length);
        if (mayWait && count > 0 && count < length) sockets.drained(fd);
        return count;
    }

    @SuppressWarnings("UnusedMethod")
    private void close(FileDescriptor socket) throws Throwable {
        sockets.closing(UNSAFE.getInt(socket, DESCRIPTOR));
        CLOSE.invokeExact((Object) socket);
    }
}
