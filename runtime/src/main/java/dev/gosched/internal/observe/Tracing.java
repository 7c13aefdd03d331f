package dev.gosched.internal.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.observe.trace.Format;
import dev.gosched.internal.observe.trace.Recorder;
import dev.gosched.internal.observe.trace.Recording;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import java.io.BufferedWriter;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A trace in progress. Any number may overlap. Once it is closed, nothing in the scheduler refers to it. */
final class Tracing implements AutoCloseable {
    private static final int DEFAULT_EVENTS = 1_000_000;
    private static final int MAX_EVENTS = 10_000_000;

    // An event takes 24 bytes, and writing it out several times that. The rest of the free heap is the program's.
    private static final int FREE_BYTES_PER_EVENT = 512;

    private final Scheduler scheduler;
    private final Recorder recorder;

    /** @param events how many to keep, or 0 for the default */
    Tracing(Scheduler scheduler, int events) {
        if (events < 0 || events > MAX_EVENTS) {
            throw new IllegalArgumentException("a trace keeps from 1 to " + MAX_EVENTS + " events, not " + events);
        }
        this.scheduler = scheduler;
        this.recorder = new Recorder(scheduler, events > 0 ? events : defaultEvents());
        Observers.add(recorder);
    }

    private static int defaultEvents() {
        int affordable = Math.clamp(ServiceThreads.freeHeap() / FREE_BYTES_PER_EVENT, 1, DEFAULT_EVENTS);
        return Settings.Source.SYSTEM.number("gosched.trace.events", MAX_EVENTS, affordable);
    }

    Recording finish() {
        try (Tracing _ = this) {
            return recorder.finish(() -> Reachability.listedFibers(scheduler));
        }
    }

    @Override
    public void close() {
        Observers.remove(recorder);
    }

    /**
     * Acts on {@code gosched.trace}: records from now on, and writes the file as the JVM ends.
     *
     * @throws IllegalArgumentException if the file has no known extension or cannot be written
     */
    static void untilExit(Scheduler scheduler, String path) {
        File file = new File(path.strip()).getAbsoluteFile();
        Format format = Format.of("gosched.trace", path.strip());
        try {
            new FileOutputStream(file).close();
        } catch (IOException e) {
            throw new IllegalArgumentException("gosched.trace cannot be written: " + e.getMessage());
        }
        Tracing tracing = new Tracing(scheduler, 0);
        try {
            Runtime.getRuntime()
                    .addShutdownHook(ServiceThreads.create("gosched-trace", () -> tracing.writeAtExit(file, format)));
        } catch (IllegalStateException shuttingDown) {
            tracing.close();
            System.err.println("gosched: no trace is written, since the scheduler started during shutdown");
        }
    }

    private void writeAtExit(File file, Format format) {
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file), UTF_8))) {
            Recording recording = finish();
            format.write(recording, out);
            if (recording.dropped() > 0) {
                System.err.println("gosched: " + recording.droppedNotice() + "; -Dgosched.trace.events=N keeps more");
            }
        } catch (IOException | OutOfMemoryError e) {
            System.err.println("gosched: cannot write the trace " + file + ": " + e);
        }
    }

    /**
     * Records on a thread of its own, since a goroutine could be preempted while it held a lock that the Ms spin for.
     */
    static void record(Scheduler scheduler, Duration length, Path file) throws IOException, InterruptedException {
        if (!length.isPositive())
            throw new IllegalArgumentException("a trace's length must be positive, not " + length);
        Format format = Format.of("a trace", file.toString());
        try (Writer out = Files.newBufferedWriter(file)) {
            FutureTask<Boolean> task = new FutureTask<>(() -> {
                try (Tracing tracing = new Tracing(scheduler, 0)) {
                    Thread.sleep(length);
                    format.write(tracing.finish(), out);
                    return true;
                }
            });
            ServiceThreads.create("gosched-trace", task).start();
            try {
                task.get();
            } catch (ExecutionException e) {
                throw new IOException("cannot write the trace " + file, e.getCause());
            } finally {
                task.cancel(true);
            }
        }
    }
}
