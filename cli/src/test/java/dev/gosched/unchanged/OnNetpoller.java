package dev.gosched.unchanged;

import static dev.gosched.unchanged.Running.call;
import static dev.gosched.unchanged.Running.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Tests that begin once gosched's netpoller, which is set up in the background, has taken over from the JDK's. */
@Tag("sockets")
abstract class OnNetpoller {
    static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** The JDK never registers a descriptor as edge-triggered, which is the mask's top bit. */
    private static final Pattern EDGE_TRIGGERED = Pattern.compile("events: 8\\p{XDigit}{7} ");

    /** The JDK's two implementations of a TCP socket. */
    enum Api {
        SOCKET,
        CHANNEL;

        Socket open() throws IOException {
            return this == SOCKET ? new Socket() : SocketChannel.open().socket();
        }
    }

    /** The two ends of a connection. */
    record Link(Socket near, Socket far) implements Closeable {
        static Link open(Api api) throws IOException {
            try (var listener = new ServerSocket(0, 1, LOOPBACK.getAddress())) {
                Socket near = api.open();
                near.connect(listener.getLocalSocketAddress());
                var link = new Link(near, listener.accept());
                link.near.setTcpNoDelay(true);
                link.far.setTcpNoDelay(true);
                return link;
            }
        }

        /** Reads what has come to the near end, with room to spare as in a server; null at the end of input. */
        String read() throws IOException {
            byte[] buffer = new byte[256];
            int count = near.getInputStream().read(buffer);
            return count < 0 ? null : new String(buffer, 0, count, UTF_8);
        }

        void send(String text) throws IOException {
            far.getOutputStream().write(text.getBytes(UTF_8));
        }

        /** Has a reader wait and be woken, after which the netpoller knows the socket and believes it empty. */
        Link used() throws Exception {
            var reader = call(this::read).parked();
            send("first");
            assertThat(reader.result()).isEqualTo("first");
            return this;
        }

        @Override
        public void close() throws IOException {
            try (far) {
                near.close();
            }
        }
    }

    @BeforeAll
    static void awaitTheNetpoller() throws Exception {
        if (!System.getProperty("os.name").equals("Linux")) return;
        until("a socket waits in the netpoller", () -> {
            try (var link = Link.open(Api.SOCKET)) {
                var reader = call(link::read).parked();
                boolean registered = descriptors().entrySet().stream()
                        .anyMatch(fd -> fd.getValue().contains("eventpoll") && hasEdgeTriggeredEntry(fd.getKey()));
                link.send("x");
                return reader.result().equals("x") && registered;
            }
        });
    }

    private static boolean hasEdgeTriggeredEntry(String fd) {
        try {
            return EDGE_TRIGGERED
                    .matcher(Files.readString(Path.of("/proc/self/fdinfo", fd)))
                    .find();
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    /** What each of the process's descriptors is open on, by number. */
    static Map<String, String> descriptors() throws IOException {
        var open = new HashMap<String, String>();
        try (var links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path link : links) {
                try {
                    open.put(
                            link.getFileName().toString(),
                            Files.readSymbolicLink(link).toString());
                } catch (IOException closedMeanwhile) {
                    // It is not open, then.
                }
            }
        }
        return open;
    }
}
