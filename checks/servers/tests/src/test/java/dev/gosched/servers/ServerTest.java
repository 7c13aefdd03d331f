package dev.gosched.servers;

import static dev.gosched.servers.Servers.GREETING;
import static dev.gosched.servers.Servers.VIRTUAL_THREAD_ON_AN_M;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds of any server that is started with the agent and nothing else. */
abstract class ServerTest {
    private static final int PROCS = 2;
    private static final int HOGS = 4 * PROCS;

    private final HttpClient client = Servers.newClient();
    private final ProcessBuilder command;
    private Process server;
    private URI root;

    ServerTest(String name, String... arguments) {
        command = Servers.command(name, List.of("-Djdk.virtualThreadScheduler.parallelism=" + PROCS));
        command.command().addAll(List.of(arguments));
    }

    final void addJvmOption(String option) {
        command.command().add(1, option);
    }

    @BeforeEach
    void start() throws IOException {
        server = command.redirectErrorStream(true).start();
        var output = server.inputReader();
        String line = output.readLine();
        for (; line != null && !line.startsWith(GREETING); line = output.readLine()) {
            System.err.println(line);
        }
        assertThat(line).as("the server's greeting").isNotNull();
        root = URI.create("http://127.0.0.1:" + line.substring(GREETING.length()));
        Thread.ofPlatform().daemon().start(() -> output.lines().forEach(System.err::println));
    }

    @AfterEach
    void stop() throws InterruptedException {
        client.shutdownNow();
        server.toHandle().destroyForcibly();
        server.waitFor();
    }

    /** Requests that exercise the server, and checks of their answers. */
    void serveOrdinaryRequests() {
        assertThat(many(200, "GET", "/hello")).containsOnly("hello");
        assertThat(many(50, "GET", "/thread")).allMatch(thread -> thread.matches(VIRTUAL_THREAD_ON_AN_M));
    }

    @Test
    void requestsRunOnMsAndTheServerStopsWhenAsked() throws InterruptedException {
        serveOrdinaryRequests();

        server.toHandle().destroy();
        assertThat(server.waitFor(30, SECONDS)).isTrue();
    }

    /** On the stock scheduler the first two hogs would keep both carriers for ever. */
    @Test
    void endlessRequestsDoNotStarveTheOthers() {
        serveOrdinaryRequests();
        var hogs = Stream.generate(() -> send("GET", "/busy?steps=" + Long.MAX_VALUE))
                .limit(HOGS)
                .toList();
        while (Integer.parseInt(send("GET", "/busy-count").join()) < HOGS) {
            assertThat(hogs).noneMatch(CompletableFuture::isDone);
        }

        serveOrdinaryRequests();

        assertThat(send("GET", "/busy-count").join()).isEqualTo(Integer.toString(HOGS));
    }

    final long pid() {
        return server.pid();
    }

    /** Sends them all at once. */
    final List<String> many(int count, String method, String path) {
        var answers = Stream.generate(() -> send(method, path)).limit(count).toList();
        return answers.stream().map(CompletableFuture::join).toList();
    }

    final CompletableFuture<String> send(String method, String path) {
        return Servers.send(client, method, root.resolve(path), "");
    }
}
