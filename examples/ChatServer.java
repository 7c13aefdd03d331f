// A chat server: every line that a client sends goes to all clients. Join with: nc 127.0.0.1 PORT
//
//   bin/gosched run examples/ChatServer.java PORT [ADDRESS]
//
// It listens on loopback unless you give another address. Port 0 picks a free one.

import static dev.gosched.Go.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.Chan;
import dev.gosched.ReceiveChan;
import dev.gosched.SendChan;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

public class ChatServer {
    static final int MAX_LINE = 4_096;
    static final int OUTBOX_LINES = 256;
    static final Duration PATIENCE = Duration.ofSeconds(1);

    record Client(String name, Socket socket, Chan<String> outbox) {}

    sealed interface Event {}

    record Joined(Client client) implements Event {}

    record Said(Client client, String line) implements Event {}

    record Left(Client client) implements Event {}

    public static void main(String[] args) throws IOException {
        if (args.length < 1 || args.length > 2 || !args[0].matches("\\d{1,5}") || Integer.parseInt(args[0]) > 65_535) {
            System.err.println("usage: ChatServer.java PORT [ADDRESS]");
            System.exit(2);
        }
        InetAddress address = args.length > 1 ? InetAddress.getByName(args[1]) : InetAddress.getLoopbackAddress();
        try (var listener = new ServerSocket(Integer.parseInt(args[0]), 1_024, address)) {
            IO.println("listening on " + address.getHostAddress() + " " + listener.getLocalPort());
            run(() -> {
                Chan<Event> events = Chan.unbuffered();
                go("host", () -> host(events));
                for (int number = 1; ; number++) {
                    var client = new Client("guest" + number, listener.accept(), Chan.buffered(OUTBOX_LINES));
                    go("from " + client.name(), () -> listenTo(client, events));
                    go("to " + client.name(), () -> writeTo(client));
                }
            });
        }
    }

    /** The only goroutine that knows who is in the room, so the room needs no lock. */
    static void host(ReceiveChan<Event> events) throws IOException {
        Set<Client> room = new HashSet<>();
        for (Event event : events) {
            String news = switch (event) {
                case Joined(Client client) -> {
                    room.add(client);
                    yield client.name() + " joined";
                }
                case Said(Client client, String line) -> client.name() + ": " + line;
                case Left(Client client) -> {
                    room.remove(client);
                    client.outbox().close();
                    yield client.name() + " left";
                }
            };
            for (Client client : room) {
                tell(client, news);
            }
        }
    }

    /** A client that has stopped reading is cut off, so that it cannot hold the room up for long. */
    static void tell(Client client, String news) throws IOException {
        if (!client.outbox().trySend(news, PATIENCE)) {
            client.socket().close();
        }
    }

    static void listenTo(Client client, SendChan<Event> events) {
        events.send(new Joined(client));
        try {
            var in = new BufferedReader(new InputStreamReader(client.socket().getInputStream(), UTF_8));
            var line = new StringBuilder();
            for (int c = in.read(); c >= 0; c = in.read()) {
                if (!Character.isISOControl(c)) { // they would command the others' terminals
                    line.append((char) c);
                }
                if (c == '\n' || line.length() == MAX_LINE) {
                    events.send(new Said(client, line.toString()));
                    line.setLength(0);
                }
            }
            if (!line.isEmpty()) {
                events.send(new Said(client, line.toString()));
            }
        } catch (IOException gone) {
            // Left, like one who says goodbye.
        }
        events.send(new Left(client));
    }

    static void writeTo(Client client) {
        try (Socket socket = client.socket()) {
            for (String news : client.outbox()) {
                socket.getOutputStream().write((news + "\n").getBytes(UTF_8));
            }
        } catch (IOException gone) {
            client.outbox().forEach(_ -> {}); // until the host hears of it
        }
    }
}
