package dev.gosched.cli;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/** Knows nothing of gosched. Prints its virtual thread, once that has slept and waited for a socket for a while. */
final class PlainApp {
    private PlainApp() {}

    public static void main(String[] args) throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor();
                var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                var server = listener.accept()) {
            var echo = threads.submit(() -> server.getInputStream().transferTo(server.getOutputStream()));
            Callable<String> talk = () -> {
                for (int i = 0; i < 100; i++) {
                    Thread.sleep(1);
                    client.getOutputStream().write(i);
                    if (client.getInputStream().read() != i) throw new AssertionError("a wrong echo");
                }
                client.shutdownOutput();
                return echo.get() + " bytes on " + Thread.currentThread();
            };
            System.out.println(threads.submit(talk).get());
        }
    }
}
