package dev.gosched.internal.observe.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.sched.SchedulerListener;
import dev.gosched.internal.sched.Settings;
import java.io.BufferedWriter;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Locale;

/** Acts on {@code gosched.trace}: records from now on, and writes the file as the JVM ends. */
public final class Tracing {
    private static final int DEFAULT_EVENTS = 1_000_000;
    private static final int MAX_EVENTS = 10_000_000;

    // An event takes 24 bytes, and writing it out at most three times that. The rest of the heap is the program's.
    private static final int HEAP_BYTES_PER_EVENT = 512;

    private Tracing() {}

    /**
     * Gives the listener that records.
     *
     * @throws IllegalArgumentException if the file has no known extension or cannot be written
     */
    public static SchedulerListener start(String path) {
        File file = new File(path.strip()).getAbsoluteFile();
        String name = file.getName().toLowerCase(Locale.ROOT);
        boolean page = name.endsWith(".html") || name.endsWith(".htm");
        if (!page && !name.endsWith(".json")) {
            throw new IllegalArgumentException("gosched.trace must be a .html or .json file, not \"" + path + "\"");
        }
        int affordable = Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_EVENT, 1, DEFAULT_EVENTS);
        Recorder recorder = new Recorder(Settings.Source.SYSTEM.number("gosched.trace.events", MAX_EVENTS, affordable));
        try {
            new FileOutputStream(file).close();
        } catch (IOException e) {
            throw new IllegalArgumentException("gosched.trace cannot be written: " + e.getMessage());
        }
        try {
            Runtime.getRuntime()
                    .addShutdownHook(ServiceThreads.create("gosched-trace", () -> write(recorder, file, page)));
        } catch (IllegalStateException shuttingDown) {
            System.err.println("gosched: no trace is written, since the scheduler started during shutdown");
        }
        return recorder;
    }

    private static void write(Recorder recorder, File file, boolean page) {
        Recording recording = recorder.finish();
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file), UTF_8))) {
            if (page) PageWriter.write(recording, out);
            else PerfettoWriter.write(recording, out);
        } catch (IOException | OutOfMemoryError e) {
            System.err.println("gosched: cannot write the trace " + file + ": " + e);
            return;
        }
        if (recording.dropped() > 0) System.err.println("gosched: " + recording.droppedNotice());
    }
}
