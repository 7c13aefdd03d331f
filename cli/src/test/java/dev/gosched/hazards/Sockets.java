package dev.gosched.hazards;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;

/** Waits on loopback sockets in both ways that a wait can end. It uses nothing of gosched. */
final class Sockets {
    private Sockets() {}

    /** Returns how many of that many bytes arrived, each after a read that timed out. */
    static int exchange(int bytes) throws IOException, InterruptedException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var server = new ServerSocket(0, 1, loopback);
                var writer = new Socket(loopback, server.getLocalPort());
                var reader = server.accept()) {
            int arrived = 0;
            for (int i = 0; i < bytes; i++) {
                reader.setSoTimeout(5);
                try {
                    throw new AssertionError("read " + reader.getInputStream().read() + " from a silent socket");
                } catch (SocketTimeoutException expected) {
                    reader.setSoTimeout(0);
                }
                Thread sender = sendOnceWaiting(writer, Thread.currentThread());
                if (reader.getInputStream().read() == 1) arrived++;
                sender.join();
            }
            return arrived;
        }
    }

    private static Thread sendOnceWaiting(Socket socket, Thread reader) {
        return Thread.ofPlatform().daemon().start(() -> {
            Watchdog.await("the reader to wait", () -> reader.getState() != Thread.State.RUNNABLE);
            try {
                socket.getOutputStream().write(1);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
