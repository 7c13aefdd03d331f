package dev.gosched.servers;

import static dev.gosched.servers.Servers.VIRTUAL_THREAD_ON_AN_M;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Clients that wait at the Jetty service's port until it opens, then write notes and check every answer. */
final class NoteClients implements AutoCloseable {
    private static final int CLIENTS = 64;
    private static final int NOTES_EACH = 6;
    private static final int KNOCK_MILLIS = 20;
    static final int NOTES = CLIENTS * NOTES_EACH;

    private final HttpClient http = Servers.newClient();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<Integer, String> written = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> done;
    private final URI root;

    NoteClients(int port) {
        root = URI.create("http://127.0.0.1:" + port);
        done = CompletableFuture.allOf(IntStream.range(0, CLIENTS)
                .mapToObj(client -> CompletableFuture.runAsync(() -> run(client), threads))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Completes when every client has ended, and exceptionally if one had a wrong answer or none. */
    CompletableFuture<Void> done() {
        return done;
    }

    /** The texts, by the number that the service gave each. */
    Map<Integer, String> written() {
        return written;
    }

    private void run(int client) {
        try {
            awaitOpenPort();
            var random = new Random(client);
            for (int i = 0; i < NOTES_EACH; i++) {
                String filler = Long.toHexString(random.nextLong()).repeat(1 + random.nextInt(20));
                writeAndRead(client + "." + i + ":" + filler, random);
            }
            assertThat(get("/thread")).matches(VIRTUAL_THREAD_ON_AN_M);
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new AssertionError("Client " + client + " failed", e);
        }
    }

    private void awaitOpenPort() throws IOException, InterruptedException {
        while (true) {
            try (var _ = new Socket(InetAddress.ofLiteral(root.getHost()), root.getPort())) {
                return;
            } catch (ConnectException notYet) {
                Thread.sleep(KNOCK_MILLIS);
            }
        }
    }

    private void writeAndRead(String text, Random random) throws InterruptedException, ExecutionException {
        int id = Integer.parseInt(
                Servers.send(http, "POST", root.resolve("/notes"), text + "\n").get());
        assertThat(written.put(id, text))
                .as("another note with the number %d", id)
                .isNull();
        assertThat(get("/from-redis?id=" + id)).isEqualTo(text);

        // Any client's note, so that clients meet in the cache.
        int earlier = 1 + random.nextInt(id);
        int read = written.containsKey(earlier) ? earlier : id;
        assertThat(get("/from-sqlite?id=" + read)).isEqualTo(written.get(read));
    }

    private String get(String path) throws InterruptedException, ExecutionException {
        return Servers.send(http, "GET", root.resolve(path), "").get();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        http.shutdownNow();
        threads.close();
    }
}
