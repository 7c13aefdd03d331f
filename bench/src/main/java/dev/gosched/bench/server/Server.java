package dev.gosched.bench.server;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A process that has chosen a loopback port and printed "listening on PORT". */
public final class Server implements AutoCloseable {
    private static final String GREETING = "listening on ";

    private final Process process;
    private final Thread reaper;
    private final int port;

    /** @param lifetime when the process is ended, which fails any client that still waits for it */
    public Server(ProcessBuilder command, Duration lifetime) throws IOException {
        process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        reaper = new Thread(process.toHandle()::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(reaper);
        CompletableFuture.delayedExecutor(lifetime.toMillis(), TimeUnit.MILLISECONDS)
                .execute(process.toHandle()::destroyForcibly);
        var output = process.inputReader();
        String line;
        while ((line = output.readLine()) != null && !line.startsWith(GREETING)) {
            System.err.println(line);
        }
        if (line == null) {
            close();
            throw new IOException(String.join(" ", command.command()) + " ended before it listened");
        }
        port = Integer.parseInt(line.substring(GREETING.length()));
        Thread.ofPlatform().daemon().start(() -> output.lines().forEach(System.err::println));
    }

    int port() {
        return port;
    }

    Duration cpuTime() throws IOException {
        return process.info().totalCpuDuration().orElseThrow(() -> new IOException("The server has ended"));
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly(); // through the handle, which leaves its output open for the reader
        process.onExit().join();
        Runtime.getRuntime().removeShutdownHook(reaper);
    }
}
