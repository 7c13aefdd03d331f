package dev.gosched.unchanged;

import static dev.gosched.unchanged.Running.call;
import static dev.gosched.unchanged.Running.start;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.sun.net.httpserver.HttpServer;
import dev.gosched.unchanged.Running.Action;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Everything on which the JDK parks a virtual thread until a descriptor is ready. */
class ChannelsTest extends OnNetpoller {
    /** A blocking call, what makes it return, the thing that it waits on, and what else must be closed. */
    record Wait(Action block, Action release, Closeable subject, Closeable other) implements Closeable {
        void endsWhenReady() throws Exception {
            var waiter = start(block).parked();
            release.run();
            waiter.result();
        }

        @Override
        public void close() throws IOException {
            try (other) {
                subject.close();
            }
        }
    }

    static List<Named<Callable<Wait>>> waits() {
        return List.of(
                named("Socket", () -> read(Link.open(Api.SOCKET))),
                named("SocketChannel", () -> scatter(Link.open(Api.CHANNEL))),
                named("ServerSocket", () -> accept(new ServerSocket())),
                named(
                        "ServerSocketChannel",
                        () -> accept(ServerSocketChannel.open().socket())),
                named("DatagramChannel", ChannelsTest::receive),
                named("Pipe", ChannelsTest::pipe),
                named("Selector", ChannelsTest::select));
    }

    private static Wait read(Link link) {
        return new Wait(() -> assertThat(link.read()).isEqualTo("x"), () -> link.send("x"), link.near(), link);
    }

    private static Wait scatter(Link link) {
        SocketChannel channel = link.near().getChannel();
        Action read = () ->
                assertThat(channel.read(new ByteBuffer[] {room(), room()})).isOne();
        return new Wait(read, () -> link.send("x"), channel, link);
    }

    private static Wait accept(ServerSocket listener) throws Exception {
        listener.bind(LOOPBACK);
        Action connect = () -> new Socket(listener.getInetAddress(), listener.getLocalPort()).close();
        return new Wait(() -> listener.accept().close(), connect, listener, listener);
    }

    private static Wait receive() throws Exception {
        var receiver = DatagramChannel.open().bind(LOOPBACK);
        var sender = DatagramChannel.open().bind(LOOPBACK).connect(receiver.getLocalAddress());
        Action receive = () -> assertThat(receiver.receive(room())).isEqualTo(sender.getLocalAddress());
        return new Wait(receive, () -> sender.write(oneByte()), receiver, sender);
    }

    private static Wait pipe() throws Exception {
        Pipe pipe = Pipe.open();
        Action read = () -> assertThat(pipe.source().read(room())).isOne();
        return new Wait(read, () -> pipe.sink().write(oneByte()), pipe.source(), pipe.sink());
    }

    private static Wait select() throws Exception {
        var link = Link.open(Api.CHANNEL);
        var selector = Selector.open();
        SocketChannel channel = link.near().getChannel();
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        Action select = () -> {
            assertThat(selector.select(_ -> {})).isOne();
            assertThat(channel.read(room())).isOne();
        };
        return new Wait(select, () -> link.send("x"), selector, link);
    }

    private static ByteBuffer room() {
        return ByteBuffer.allocate(8);
    }

    private static ByteBuffer oneByte() {
        return ByteBuffer.allocate(1);
    }

    @ParameterizedTest
    @MethodSource("waits")
    void aWaitEndsEachTimeThatItsDescriptorIsReady(Callable<Wait> opener) throws Exception {
        try (Wait wait = opener.call()) {
            for (int i = 0; i < 20; i++) wait.endsWhenReady();
        }
    }

    @ParameterizedTest
    @MethodSource("waits")
    void closingEndsAWait(Callable<Wait> opener) throws Exception {
        try (Wait wait = opener.call()) {
            var waiter = start(wait.block()).parked();
            wait.subject().close();

            assertThat(waiter.failure()).isNotNull();
        }
    }

    @ParameterizedTest
    @MethodSource("waits")
    void anInterruptEndsAWait(Callable<Wait> opener) throws Exception {
        try (Wait wait = opener.call()) {
            var waiter = start(wait.block()).parked();
            waiter.thread().interrupt();

            assertThat(waiter.failure()).isNotNull();
        }
    }

    /** The kernel gives out the lowest free number, so each of these inherits numbers from those before it. */
    @Test
    void aDescriptorNumberCanPassFromAnyKindOfChannelToAnyOther() throws Exception {
        var random = new Random(4);
        var kinds = waits();
        for (int i = 0; i < 300; i++) {
            try (Wait wait =
                    kinds.get(random.nextInt(kinds.size())).getPayload().call()) {
                wait.endsWhenReady();
                wait.endsWhenReady();
                if (random.nextBoolean()) wait.release().run(); // leaves an event behind
            }
        }
    }

    @Test
    void acceptAndSelectTimeOut() throws Exception {
        try (var listener = new ServerSocket(0, 1, LOOPBACK.getAddress());
                var selector = Selector.open()) {
            listener.setSoTimeout(10);

            assertThat(call(listener::accept).failure()).isInstanceOf(SocketTimeoutException.class);
            assertThat(call(() -> selector.select(10)).result()).isZero();
        }
    }

    @Test
    void aSelectorCanBeWoken() throws Exception {
        try (var selector = Selector.open()) {
            var selecting = call(selector::select).parked();
            selector.wakeup();

            assertThat(selecting.result()).isZero();
        }
    }

    @Test
    void httpClientTalksToAServerOnTheSameScheduler() throws Exception {
        var server = HttpServer.create(LOOPBACK, 100, "/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write(exchange.getRequestURI().getPath().getBytes(UTF_8));
            }
        });
        try (var threads = Executors.newThreadPerTaskExecutor(Running.ON_GOSCHED);
                var client = HttpClient.newBuilder().executor(threads).build()) {
            server.setExecutor(threads);
            server.start();
            URI root = new URI(
                    "http", null, LOOPBACK.getHostString(), server.getAddress().getPort(), "/", null, null);
            var answers = IntStream.range(0, 50)
                    .mapToObj(i -> HttpRequest.newBuilder(root.resolve("/" + i)).build())
                    .map(request -> call(() -> client.send(request, BodyHandlers.ofString())))
                    .toList();

            for (int i = 0; i < answers.size(); i++) {
                assertThat(answers.get(i).result().body()).isEqualTo("/" + i);
            }
        } finally {
            server.stop(0);
        }
    }
}
