package dev.gosched.diag;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;

/** What the goroutines are doing, and the plain virtual threads that gosched runs. The program runs on meanwhile. */
public final class Diagnostics {
    private static final DiagnosticsProvider RUNTIME = ServiceLoader.load(
                    DiagnosticsProvider.class, Diagnostics.class.getClassLoader())
            .findFirst()
            .orElseThrow(() -> new LinkageError("gosched's entry in META-INF/services is missing"));

    private Diagnostics() {}

    /** Every goroutine, by id. They are looked at one by one, so one that starts or ends meanwhile may be left out. */
    public static List<GoroutineInfo> dump() {
        return RUNTIME.dump();
    }

    /** The dump for reading, as {@code gosched dump} prints it: lock cycles are named, and equal stacks are grouped. */
    public static String dumpText() {
        return RUNTIME.dumpText();
    }

    /**
     * The goroutines that wait, with no timeout, for something that no live code can reach. They are left as they are, and
     * the end of their {@link dev.gosched.Go#run} still interrupts them.
     *
     * <p>This takes a full collection, which clears any weak reference to an object that only such goroutines hold.
     *
     * @throws IllegalStateException under ZGC or Shenandoah, or a flag that keeps {@link System#gc} from being a full
     *     collection
     */
    public static List<GoroutineInfo> leaks() {
        return RUNTIME.leaks();
    }

    /** The code that has been preempted or has blocked its M since the start, the costliest first. */
    public static List<Stall> blame() {
        return RUNTIME.blame();
    }

    /**
     * Records what the scheduler does for a while, as {@code gosched trace} does, and returns once the file is written.
     * Afterwards the program runs as it did before.
     *
     * @param file is replaced by a page if its name ends in {@code .html} or {@code .htm}, or by Trace Event JSON if in
     *     {@code .json}
     * @throws IllegalArgumentException for any other name, or a length that is not positive
     * @throws InterruptedException which ends the recording and leaves the file incomplete
     */
    public static void trace(Duration length, Path file) throws IOException, InterruptedException {
        RUNTIME.trace(length, file);
    }

    /** The samples of scheduling latency from now on. Sampling slows every switch a little for as long as it is read. */
    public static LatencyFeed latencyFeed() {
        return RUNTIME.latencyFeed();
    }

    /** The scheduler's live figures, without going through JMX. */
    public static SchedulerMXBean scheduler() {
        return RUNTIME.scheduler();
    }
}
