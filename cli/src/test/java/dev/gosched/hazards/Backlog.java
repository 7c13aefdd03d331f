package dev.gosched.hazards;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** Has the JDK dump its threads while nearly all of them wait in run queues for their first turn. */
final class Backlog {
    private volatile boolean isDumped;

    void main() throws IOException {
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Thread.Builder builder = Thread.ofVirtual().name("queued-", 0);
        for (int i = 0; i < 1_000; i++) {
            builder.start(() -> {
                while (!isDumped) Thread.onSpinWait();
            });
        }
        Path dump = Path.of("threads.txt").toAbsolutePath();
        diagnostics.dumpThreads(dump.toString(), ThreadDumpFormat.TEXT_PLAIN);
        isDumped = true;
        System.out.println(Files.readAllLines(dump).stream()
                        .filter(line -> line.contains("\"queued-"))
                        .count() + " listed");
    }
}
