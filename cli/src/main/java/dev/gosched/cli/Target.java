package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A running program that is asked about its scheduler. It gets no signal and opens no port: we listen on a Unix socket named
 * after its process id, for which gosched looks once a second. The runtime's {@code Console} is the other end.
 */
final class Target implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Why there is no answer, in one line. */
    static final class Unanswered extends Exception {
        Unanswered(String why) {
            super(why);
        }
    }

    private final long pid;
    private final SocketChannel channel;
    private final BufferedReader answers;

    private Target(long pid, SocketChannel channel) {
        this.pid = pid;
        this.channel = channel;
        this.answers = new BufferedReader(Channels.newReader(channel, UTF_8));
    }

    static Target call(long pid) throws Unanswered {
        ProcessHandle process = ProcessHandle.of(pid)
                .filter(_ -> pid > 0)
                .orElseThrow(() -> new Unanswered("there is no process " + pid));
        if (!process.info().user().equals(ProcessHandle.current().info().user())) {
            throw new Unanswered("process " + pid + " is another user's; run this command as "
                    + process.info().user().orElse("that user"));
        }
        Path socket = Path.of("/tmp/.gosched_pid" + pid);
        try {
            return new Target(pid, accept(socket, pid));
        } catch (IOException e) {
            throw new Unanswered("cannot listen on " + socket + ": " + e.getMessage());
        }
    }

    private static SocketChannel accept(Path socket, long pid) throws IOException, Unanswered {
        Files.deleteIfExists(socket); // left by a command that was killed
        Thread cleanUp = new Thread(() -> socket.toFile().delete());
        Runtime.getRuntime().addShutdownHook(cleanUp);
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
                var selector = Selector.open()) {
            server.bind(UnixDomainSocketAddress.of(socket));
            Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            if (selector.select(PATIENCE.toMillis()) > 0) return server.accept();
            throw new Unanswered("process " + pid + " is not running gosched, or is paused: it gave no answer in "
                    + PATIENCE.toSeconds() + " seconds");
        } finally {
            Files.deleteIfExists(socket);
            Runtime.getRuntime().removeShutdownHook(cleanUp);
        }
    }

    String ask(String request) throws Unanswered {
        StringBuilder answer = new StringBuilder();
        ask(request, line -> answer.append(line).append('\n'));
        return answer.toString();
    }

    /** For an answer that may be too large to hold. */
    void ask(String request, Consumer<String> lines) throws Unanswered {
        try {
            channel.write(ByteBuffer.wrap((request + "\n").getBytes(UTF_8)));
            for (String line; (line = answers.readLine()) != null; lines.accept(line)) {
                if (line.equals("\0")) return;
                if (line.startsWith("\0")) throw new Unanswered("process " + pid + " refused: " + line.substring(1));
            }
        } catch (IOException hungUp) {
            // The same as an end of input.
        }
        throw new Unanswered("process " + pid + " has ended");
    }

    /** Returns early if the program ends. */
    void letRun(Duration time) throws IOException {
        try (var selector = Selector.open()) {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            selector.select(time.toMillis());
        }
        channel.configureBlocking(true);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
