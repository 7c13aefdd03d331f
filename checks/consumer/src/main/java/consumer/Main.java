package consumer;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;

import dev.gosched.Chan;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.FutureTask;

/** Uses each part of gosched that reaches into the JVM, since any of them could make it warn. Run it on one P. */
public final class Main {
    private static volatile boolean spinning = true;

    private Main() {}

    public static void main(String[] args) throws Exception {
        Module module = Chan.class.getModule();
        IO.println("module: " + (module.isNamed() ? module.getName() : "unnamed"));
        IO.println("socket: " + async(Main::sendThroughASocket).await());
        freezeAHog();
        IO.println("hog: frozen");
        IO.println("virtual threads: " + (runsOnGosched() ? "gosched" : "jdk"));
    }

    private static int sendThroughASocket() throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Chan<Integer> received = Chan.unbuffered();
            go(() -> {
                try (var client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    received.send(client.getInputStream().read());
                }
            });
            try (var peer = server.accept()) {
                peer.getOutputStream().write(42);
                return received.receive();
            }
        }
    }

    /** Returns once the JVM itself reports a suspended thread. */
    private static void freezeAHog() throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            go(() -> {
                while (spinning) Thread.onSpinWait();
            });
        }
        var threads = ManagementFactory.getThreadMXBean();
        while (Arrays.stream(threads.dumpAllThreads(false, false, 0)).noneMatch(ThreadInfo::isSuspended)) {
            Thread.sleep(10);
        }
        spinning = false;
    }

    /** A running virtual thread's description ends in the name of its carrier. */
    private static boolean runsOnGosched() throws Exception {
        var description = new FutureTask<>(() -> Thread.currentThread().toString());
        Thread.startVirtualThread(description);
        return description.get().contains("@gosched");
    }
}
