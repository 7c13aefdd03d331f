package dev.gosched.servers;

import static dev.gosched.servers.Servers.GREETING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Starts the Jetty service under load, {@code servers.starts} times. In a cold JVM, request threads load classes,
 * contend for monitors, call native code and wait on sockets all at once, which a warm one seldom does.
 */
class ColdStartTest {
    private static final int ENDED_BY_SIGTERM = 128 + 15;

    /** With these, glibc overwrites memory as it is freed, and aborts when it finds the heap damaged. */
    private static final Map<String, String> HEAP_CHECKS = Map.of(
            "LD_PRELOAD", "libc_malloc_debug.so.0",
            "GLIBC_TUNABLES", "glibc.malloc.check=3:glibc.malloc.perturb=165:glibc.malloc.tcache_count=0");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    private Path directory;

    @BeforeAll
    static void requireRedis() {
        assertThat(System.getenv("REDIS_PORT"))
                .withFailMessage("Run these tests with checks/servers/test, which starts Redis")
                .isNotNull();
    }

    static IntStream starts() {
        return IntStream.rangeClosed(1, Integer.getInteger("servers.starts", 3));
    }

    @ParameterizedTest(name = "start {0}")
    @MethodSource("starts")
    void theServiceSurvivesAndEveryAnswerIsRight(int start) throws Exception {
        try (var port = reservePort();
                var clients = new NoteClients(port.getLocalPort())) {
            Process service = startService(start, port.getLocalPort());
            try {
                Throwable clientFailure = catchThrowable(() -> CompletableFuture.anyOf(clients.done(), service.onExit())
                        .get(40, SECONDS));
                service.destroy();
                assertThat(service.waitFor(15, SECONDS))
                        .as("the service stops when asked; see %s", directory)
                        .isTrue();

                assertNoCrash(service);
                assertThat(clientFailure).doesNotThrowAnyException();
                assertEveryNoteWasLoggedOnce(clients.written(), port.getLocalPort());
            } finally {
                service.destroyForcibly().waitFor();
            }
        }
    }

    /** A socket that is bound and never listens. Linux gives its port to nobody else, yet lets the service bind it. */
    private static Socket reservePort() throws IOException {
        var socket = new Socket();
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
        return socket;
    }

    private Process startService(int start, int port) throws IOException {
        var options = new ArrayList<>(List.of(
                "-Dport=" + port,
                "-Dnotes=notes.db",
                // A crash leaves SQLite's unpacked library behind.
                "-Djava.io.tmpdir=" + directory,
                "-XX:ErrorFile=hs_err.log",
                "-XX:-CreateCoredumpOnCrash"));
        if (start % 2 == 0) {
            // Every second start has more Ps than a small machine has cores, so that threads change Ms more often.
            options.add("-Djdk.virtualThreadScheduler.parallelism=8");
        }
        ProcessBuilder command = Servers.command("jetty", options)
                .directory(directory.toFile())
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile());
        command.environment().putAll(HEAP_CHECKS);
        return command.start();
    }

    private void assertNoCrash(Process service) {
        assertAll(
                () -> assertThat(service.exitValue())
                        .as("the exit status; see %s", directory)
                        .isEqualTo(ENDED_BY_SIGTERM),
                () -> assertThat(directory.resolve("hs_err.log")).doesNotExist(),
                () -> assertThat(directory.resolve("err"))
                        .content()
                        .as("standard error")
                        .isEmpty());
    }

    private void assertEveryNoteWasLoggedOnce(Map<Integer, String> written, int port) throws IOException {
        assertThat(written)
                .containsOnlyKeys(
                        IntStream.rangeClosed(1, NoteClients.NOTES).boxed().toList());
        var expected = new ArrayList<>(List.of(GREETING + port));
        written.forEach((id, text) -> expected.add("note " + id + " " + text));
        assertThat(Files.readAllLines(directory.resolve("out"))).containsExactlyInAnyOrderElementsOf(expected);
    }
}
