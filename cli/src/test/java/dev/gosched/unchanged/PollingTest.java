package dev.gosched.unchanged;

import static dev.gosched.unchanged.Running.call;
import static dev.gosched.unchanged.Running.start;
import static dev.gosched.unchanged.Running.until;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How polling and scheduling share the Ms. */
class PollingTest extends OnNetpoller {
    private static final int CLIENTS = 250;
    private static final int CONNECTIONS = 10_000;

    @Test
    void newWorkAndEarlierTimersEndALongPoll() throws Exception {
        try (var link = Link.open(Api.SOCKET)) {
            link.near().setSoTimeout((int) HOURS.toMillis(1));
            var reader = call(link::read).parked();
            for (int i = 0; i < 50; i++) {
                awaitIdleness();
                assertThat(call(() -> "ran").result()).isEqualTo("ran");

                awaitIdleness();
                var fired = new CountDownLatch(1);
                Go.afterFunc(Duration.ofNanos(50_000L * i), fired::countDown);
                assertThat(fired.await(Running.LIMIT_SECONDS, SECONDS)).isTrue();
            }
            link.send("still there");
            assertThat(reader.result()).isEqualTo("still there");
        }
    }

    private static void awaitIdleness() throws Exception {
        until("every P is idle", () -> Assembly.shared().stats().idleProcs() == Go.maxProcs());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @SuppressWarnings("ThreadPriorityCheck")
    void aReaderRunsAlthoughNoPEverRunsOutOfWork(boolean yielding) throws Exception {
        var stop = new AtomicBoolean();
        var looping = new CountDownLatch(2 * Go.maxProcs());
        try (var link = Link.open(Api.SOCKET).used()) {
            var loops = IntStream.range(0, 2 * Go.maxProcs())
                    .mapToObj(_ -> start(() -> {
                        looping.countDown();
                        while (!stop.get()) {
                            if (yielding) Thread.yield();
                        }
                    }))
                    .toList();
            looping.await();

            for (int i = 0; i < 10; i++) link.used();

            stop.set(true);
            for (var loop : loops) loop.result();
        } finally {
            stop.set(true);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void connectionsThatEndInEveryWayLeaveNothingBehind() throws Exception {
        awaitIdleness();
        int goroutines = Go.goroutineCount();
        Set<String> sockets = openSockets();

        try (var listener = new ServerSocket(0, 4 * CLIENTS, LOOPBACK.getAddress())) {
            var acceptor = start(() -> {
                for (int i = 0; i < CONNECTIONS; i++) {
                    Socket socket = listener.accept();
                    start(() -> echoUntilTheEnd(socket));
                }
            });
            var clients = IntStream.range(0, CLIENTS)
                    .mapToObj(seed -> start(() -> {
                        var random = new Random(seed);
                        for (int i = 0; i < CONNECTIONS / CLIENTS; i++) visit(listener.getLocalSocketAddress(), random);
                    }))
                    .toList();
            for (var client : clients) client.result();
            acceptor.result();
        }

        until("every goroutine has ended", () -> Go.goroutineCount() <= goroutines);
        assertThat(openSockets()).isSubsetOf(sockets);
    }

    /** It has no timeout, so an event that is lost leaves it waiting. */
    private static void echoUntilTheEnd(Socket socket) {
        try (socket) {
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException reset) {
            // One of the ways to end.
        }
    }

    private static void visit(SocketAddress server, Random random) throws Exception {
        try (Socket socket = (random.nextBoolean() ? Api.SOCKET : Api.CHANNEL).open()) {
            socket.connect(server);
            socket.setSoLinger(random.nextBoolean(), 0); // a reset, or an orderly close
            for (int i = random.nextInt(1, 3); i > 0; i--) {
                socket.getOutputStream().write(i);
                assertThat(socket.getInputStream().read(new byte[8])).isOne();
            }
            switch (random.nextInt(4)) {
                case 0 -> socket.getOutputStream().write(0); // and leaves without the answer
                case 1 -> {
                    socket.setSoTimeout(random.nextInt(1, 5));
                    assertThat(call(socket.getInputStream()::read).failure())
                            .isInstanceOf(SocketTimeoutException.class);
                }
                case 2 -> start(socket.getInputStream()::read); // the close races with it
                default -> start(socket.getInputStream()::read).thread().interrupt();
            }
        }
    }

    private static Set<String> openSockets() throws IOException {
        var open = new HashSet<>(descriptors().values());
        open.removeIf(target -> !target.startsWith("socket:"));
        return open;
    }
}
