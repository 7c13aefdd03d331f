package dev.gosched.internal.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.sched.Scheduler;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.List;

/**
 * Answers {@code gosched dump} and {@code gosched top}. This process listens on nothing: the command does, on a Unix socket
 * that is named after our process id, and we connect if it belongs to our own user.
 *
 * <p>The command sends a line at a time. Each answer is text, then a line {@code "\0"}, or {@code "\0" + why not}.
 */
final class Console {
    // Not java.io.tmpdir, on which the two processes need not agree.
    private static final File SOCKET =
            new File("/tmp/.gosched_pid" + ProcessHandle.current().pid());

    private static volatile boolean connecting;

    private Console() {}

    static void answerIfCalled(Scheduler scheduler) {
        if (connecting || !SOCKET.exists() || Launch.turnedOn("DisableAttachMechanism")) return;
        Thread thread = ServiceThreads.create("gosched-console", () -> {
            try (SocketChannel channel = connect()) {
                serve(scheduler, channel);
            } catch (IOException commandWentAway) {
                // It reports what it sees of that.
            }
        });
        connecting = true;
        try {
            thread.start();
        } catch (OutOfMemoryError refused) {
            connecting = false;
        }
    }

    private static SocketChannel connect() throws IOException {
        try {
            int owner = (int) Files.getAttribute(SOCKET.toPath(), "unix:uid", LinkOption.NOFOLLOW_LINKS);
            if (owner != (int) Launch.userId()) throw new IOException("the socket is another user's");
            return SocketChannel.open(UnixDomainSocketAddress.of(SOCKET.toPath()));
        } finally {
            connecting = false;
        }
    }

    private static void serve(Scheduler scheduler, SocketChannel channel) throws IOException {
        BufferedReader in = new BufferedReader(Channels.newReader(channel, UTF_8));
        Writer out = new OutputStreamWriter(Channels.newOutputStream(channel), UTF_8);
        Top top = null;
        for (String request; (request = in.readLine()) != null; out.flush()) {
            try {
                if (request.startsWith("top ")) {
                    long period = Long.parseLong(request.substring("top ".length()));
                    if (top == null) top = new Top(scheduler, period);
                    Chores.pause(period);
                    out.write(top.nextScreen());
                } else {
                    out.write(answer(scheduler, request));
                }
                out.write("\0\n");
            } catch (IllegalArgumentException | IllegalStateException | OutOfMemoryError refusal) {
                out.write("\0" + refusal.getMessage() + "\n");
            }
        }
    }

    private static String answer(Scheduler scheduler, String request) {
        return switch (request) {
            case "dump" -> DumpText.of(scheduler);
            case "leaks" -> DumpText.of(Reachability.leaks(scheduler), List.of());
            case "blame" -> BlameText.withStacks();
            default -> throw new IllegalArgumentException("its gosched does not know the request " + request);
        };
    }
}
