package dev.gosched.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Starts the servers and talks to them. {@code servers.agent} and {@code servers.jdk} choose what they run on. */
final class Servers {
    static final String GREETING = "listening on ";
    static final String VIRTUAL_THREAD_ON_AN_M = "VirtualThread.*@gosched-M\\d+";

    static final Path HOME = Path.of(System.getProperty("gosched.home"));
    private static final Path AGENT = HOME.resolve(System.getProperty("servers.agent", "runtime/target/gosched.jar"));
    private static final Path JDK = HOME.resolve(System.getProperty("servers.jdk", System.getProperty("java.home")));

    private Servers() {}

    static ProcessBuilder command(String name, List<String> jvmOptions) {
        var command = new ArrayList<>(List.of(JDK.resolve("bin/java").toString(), "-javaagent:" + AGENT));
        command.addAll(jvmOptions);
        command.add("-jar");
        command.add(HOME.resolve("checks/servers/%s/target/gosched-%<s.jar".formatted(name))
                .toString());
        return new ProcessBuilder(command);
    }

    static HttpClient newClient() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    /** The body of the answer. Any status but 200 is a failure. */
    static CompletableFuture<String> send(HttpClient client, String method, URI uri, String body) {
        var request = HttpRequest.newBuilder(uri)
                .method(method, body.isEmpty() ? BodyPublishers.noBody() : BodyPublishers.ofString(body))
                .timeout(Duration.ofSeconds(50));
        return client.sendAsync(request.build(), BodyHandlers.ofString()).thenApply(response -> {
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            return response.body();
        });
    }
}
