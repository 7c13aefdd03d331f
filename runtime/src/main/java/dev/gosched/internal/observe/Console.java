package dev.gosched.internal.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.threads.JdkThreads;
import dev.gosched.internal.observe.report.Busiest;
import dev.gosched.internal.observe.report.Culprits;
import dev.gosched.internal.observe.report.Dump;
import dev.gosched.internal.observe.report.Report;
import dev.gosched.internal.observe.report.Top;
import dev.gosched.internal.observe.steer.OwnSocket;
import dev.gosched.internal.observe.steer.Steering;
import dev.gosched.internal.observe.trace.Format;
import dev.gosched.internal.observe.trace.Recording;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.text.Json;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URLDecoder;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code gosched dump}, {@code top} and the other commands. This process listens on nothing: the command does, on a Unix socket
 * that is named after our process id, and we connect if it belongs to our own user.
 *
 * <p>The command sends a line at a time. Each answer is text, then a line {@code "\0"}, or {@code "\0" + why not}.
 */
final class Console {
    // Not java.io.tmpdir, on which the two processes need not agree.
    private static final File SOCKET =
            new File("/tmp/.gosched_pid" + ProcessHandle.current().pid());

    private static final int LOOKS_PER_SCREEN = 100;

    private static volatile boolean connecting;

    private final Scheduler scheduler;
    private Top.@Nullable Reading lastReading;
    private @Nullable Tracing tracing;
    private @Nullable Recording recording;

    private Console(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static void answerIfCalled(Scheduler scheduler) {
        if (connecting || !SOCKET.exists() || Launch.turnedOn("DisableAttachMechanism") || isForAnotherCopy()) return;
        Thread thread = ServiceThreads.create("gosched-console", () -> {
            try (SocketChannel channel = connect()) {
                new Console(scheduler).serve(channel);
            } catch (IOException commandWentAway) {
                // The command prints its own error.
            }
        });
        connecting = true;
        try {
            thread.start();
        } catch (OutOfMemoryError refused) {
            connecting = false;
        }
    }

    /** The copy of gosched that serves the whole process answers, rather than one that an application bundles. */
    private static boolean isForAnotherCopy() {
        return !Jdk.isLoadedForGood()
                && JdkThreads.platformThreads().stream()
                        .anyMatch(thread -> thread.getName().equals(Chores.THREAD_NAME));
    }

    private static SocketChannel connect() throws IOException {
        try {
            return OwnSocket.connect(SOCKET.toPath(), Launch.userId());
        } finally {
            connecting = false;
        }
    }

    private void serve(SocketChannel channel) throws IOException {
        BufferedReader in = new BufferedReader(Channels.newReader(channel, UTF_8));
        Writer out = new BufferedWriter(Channels.newWriter(channel, UTF_8));
        try {
            for (String request; (request = in.readLine()) != null; out.flush()) {
                try {
                    answer(List.of(request.split(" ")), out);
                    out.write("\0\n");
                } catch (IllegalArgumentException | IllegalStateException | OutOfMemoryError refusal) {
                    out.write("\n\0" + refusal.getMessage() + "\n");
                }
            }
        } finally {
            if (tracing != null) tracing.close(); // the command may have been killed
        }
    }

    private void answer(List<String> request, Writer out) throws IOException {
        boolean json = request.contains("json");
        switch (request.getFirst()) {
            case "dump" -> write(Census.dump(scheduler), json, out);
            case "leaks" -> write(new Dump(Reachability.leaks(scheduler), List.of()), json, out);
            case "blame" -> write(new Culprits(Blame.culprits()), json, out);
            case "top" -> write(watch(Long.parseLong(request.getLast())), json, out);
            case "record" -> {
                if (tracing == null) tracing = new Tracing(scheduler, Integer.parseInt(request.getLast()));
            }
            case "stop" -> {
                if (tracing != null) recording = tracing.finish();
                tracing = null;
                if (recording != null && recording.dropped() > 0) out.write(recording.droppedNotice() + "\n");
            }
            case "trace" -> {
                if (recording == null) throw new IllegalStateException("nothing has been recorded");
                (json ? Format.JSON : Format.PAGE).write(recording, out);
            }
            case "group" ->
                out.write(Steering.configure(
                        URLDecoder.decode(request.get(1), UTF_8),
                        request.get(2).equals("-") ? null : Integer.valueOf(request.get(2)),
                        request.get(3).equals("-") ? null : Double.valueOf(request.get(3))));
            case "move" -> out.write(Steering.move(goroutineOf(request), URLDecoder.decode(request.get(1), UTF_8)));
            case "interrupt" -> out.write(Steering.interrupt(goroutineOf(request)));
            default ->
                throw new IllegalArgumentException("its gosched does not know the request " + request.getFirst());
        }
    }

    private Goroutine goroutineOf(List<String> request) {
        return Census.find(scheduler, Long.parseLong(request.getLast()));
    }

    /** Builds one screen of {@code top}. Its rates cover the time since the previous screen, if there is one. */
    private Top watch(long period) {
        Top.Reading before = lastReading != null ? lastReading : Top.Reading.of(scheduler);
        Latency.SHARED.recent(scheduler, period); // starts the sampling
        Busiest busiest = new Busiest();
        busiest.look(scheduler);
        for (long end = scheduler.after(period); scheduler.now() < end; busiest.look(scheduler)) {
            Chores.pause(Math.min(period / LOOKS_PER_SCREEN, end - scheduler.now()));
        }
        lastReading = Top.Reading.of(scheduler);
        return new Top(
                before,
                lastReading,
                Latency.SHARED.recent(scheduler, lastReading.at() - before.at()),
                busiest,
                Blame.culprits());
    }

    private static void write(Report report, boolean json, Writer out) throws IOException {
        if (json) Json.write(report.json(), out);
        out.write(json ? "\n" : report.text());
    }
}
