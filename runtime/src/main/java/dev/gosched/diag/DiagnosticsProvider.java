package dev.gosched.diag;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The runtime's side of {@link Diagnostics}, which is what programs call. Any release may change it. */
public interface DiagnosticsProvider {
    List<GoroutineInfo> dump();

    String dumpText();

    List<GoroutineInfo> leaks();

    List<Stall> blame();

    LatencyFeed latencyFeed();

    SchedulerMXBean scheduler();

    void trace(Duration length, Path file) throws IOException, InterruptedException;
}
