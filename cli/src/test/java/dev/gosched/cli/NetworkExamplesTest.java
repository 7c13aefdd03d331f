package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class NetworkExamplesTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"ChatServer.java", "Crawler.java"})
    void thereIsNoDefaultPortOrAddress(String name) throws Exception {
        assertThat(example(name).run().refusal()).startsWith("usage: " + name);
    }

    @Test
    void theChatTellsEverybodyAndOutlivesAGuestWhoStopsReading() throws Exception {
        Process server = example("ChatServer.java", "0").start();
        try {
            String greeting = server.inputReader().readLine();
            assertThat(greeting).startsWith("listening on " + LOOPBACK.getHostAddress() + " ");
            int port = Integer.parseInt(greeting.substring(greeting.lastIndexOf(' ') + 1));
            try (var first = Guest.join(port, "guest1");
                    var second = Guest.join(port, "guest2")) {
                second.say("héllo\u001b\r");
                assertThat(second.hear()).isEqualTo("guest2: héllo");
                assertThat(List.of(first.hear(), first.hear())).containsExactly("guest2 joined", "guest2: héllo");

                String line = "x".repeat(4_000);
                String heard = "guest1: " + line;
                for (int i = 0; i < 20_000 && heard.equals("guest1: " + line); i++) {
                    first.say(line);
                    heard = first.hear();
                }
                assertThat(heard).isEqualTo("guest2 left");
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void theCrawlerFetchesEachPageOfItsSiteOnce() throws Exception {
        try (var elsewhere = Site.serve(_ -> "");
                var site = Site.serve(path -> switch (path) {
                    case "/" -> links("a", "/b#part", "mailto:nobody", "not a link", elsewhere.root() + "/", "moved");
                    case "/a" -> links("/", "b", "missing");
                    case "/b" -> links("a", "#top");
                    case "/moved" -> "Location: " + elsewhere.root() + "/";
                    default -> null;
                })) {
            List<String> lines = example("Crawler.java", site.root()).run().cleanOutput();

            assertThat(lines.stream().map(line -> line.replace(site.root(), "")))
                    .containsExactlyInAnyOrder("200 /", "200 /a", "200 /b", "302 /moved", "404 /missing");
            assertThat(site.requests()).hasSize(5);
            assertThat(elsewhere.requests()).isEmpty();
        }
    }

    @Test
    void theCrawlerStopsAtItsLimitOnAnEndlessSite() throws Exception {
        try (var site = Site.serve(path -> links(path + "0", path + "1", path + "2"))) {
            assertThat(example("Crawler.java", site.root(), "25").run().cleanOutput())
                    .hasSize(25);
            assertThat(site.requests()).hasSize(25).doesNotHaveDuplicates();
        }
    }

    private static String links(String... targets) {
        return "<a href=\"" + String.join("\"></a><a href=\"", targets) + "\"></a>";
    }

    private Child example(String name, String... arguments) throws Exception {
        Path source = Home.ROOT.resolve("examples").resolve(name);
        var words = Stream.concat(Stream.of("run", source.toString()), Stream.of(arguments));
        return Child.gosched(dir, words.toArray(String[]::new));
    }

    private record Guest(Socket socket, BufferedReader in) implements Closeable {
        static Guest join(int port, String name) throws IOException {
            var socket = new Socket(LOOPBACK, port);
            socket.setSoTimeout(20_000);
            var guest = new Guest(socket, new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)));
            assertThat(guest.hear()).isEqualTo(name + " joined");
            return guest;
        }

        void say(String line) throws IOException {
            socket.getOutputStream().write((line + "\n").getBytes(UTF_8));
        }

        String hear() throws IOException {
            return in.readLine();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private record Site(HttpServer server, List<String> requests) implements Closeable {
        /** @param pages gives a path's HTML, a {@code Location} header, or null if there is no such page */
        static Site serve(UnaryOperator<String> pages) throws IOException {
            var requests = new CopyOnWriteArrayList<String>();
            var server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0, "/", exchange -> {
                try (exchange) {
                    requests.add(exchange.getRequestURI().getPath());
                    String page = pages.apply(exchange.getRequestURI().getPath());
                    if (page == null) {
                        exchange.sendResponseHeaders(404, -1);
                    } else if (page.startsWith("Location: ")) {
                        exchange.getResponseHeaders().add("Location", page.substring("Location: ".length()));
                        exchange.sendResponseHeaders(302, -1);
                    } else {
                        exchange.sendResponseHeaders(200, 0);
                        exchange.getResponseBody().write(page.getBytes(UTF_8));
                    }
                }
            });
            server.start();
            return new Site(server, requests);
        }

        String root() {
            return "http://" + LOOPBACK.getHostAddress() + ":"
                    + server.getAddress().getPort();
        }

        @Override
        public void close() {
            server.stop(0);
        }
    }
}
