package dev.gosched.bench.stress;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import dev.gosched.Go;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** What operators, tools and the JVM do to a running program, from outside the scheduler. */
final class Disturbances {
    private static final int MAX_PROCS = 4;
    private static final int USUAL_PROCS = Go.maxProcs(); // read before the first resize
    private static final int GARBAGE_BYTES = 200_000;

    private Disturbances() {}

    static void interrupts(Round round) {
        round.disturb("interrupter", Duration.ofMillis(2), random -> {
            synchronized (round.interruptible) {
                List<Thread> targets = round.interruptible;
                if (!targets.isEmpty())
                    targets.get(random.nextInt(targets.size())).interrupt();
            }
        });
    }

    static void resizing(Round round) {
        int most = Math.max(MAX_PROCS, USUAL_PROCS);
        round.disturb(
                "resizer",
                Duration.ofMillis(100),
                random -> Go.setMaxProcs(random.nextBoolean() ? USUAL_PROCS : 1 + random.nextInt(most)));
    }

    /** What jstack and samplers do. */
    @SuppressWarnings("ReturnValueIgnored")
    static void stacks(Round round) {
        round.disturb("sampler", Duration.ofMillis(300), _ -> {
            ManagementFactory.getThreadMXBean().dumpAllThreads(true, false);
            round.threads.forEach(Thread::getStackTrace);
        });
    }

    /** What {@code jcmd Thread.dump_to_file} does. */
    static void dumps(Round round) {
        round.disturb("dumper", Duration.ofMillis(500), _ -> {
            Path directory = Files.createTempDirectory("gosched-stress").toAbsolutePath();
            Path dump = directory.resolve("threads.json");
            try {
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .dumpThreads(dump.toString(), ThreadDumpFormat.JSON);
            } finally {
                Files.deleteIfExists(dump);
                Files.delete(directory);
            }
        });
    }

    static void flightRecorder(Round round) {
        round.disturb("recorder", Duration.ofSeconds(2), random -> {
            try (var recording = new Recording(Configuration.getConfiguration("profile"))) {
                recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
                recording.start();
                for (int naps = random.nextInt(100); naps > 0 && !round.isOver; naps--) Thread.sleep(10);
                recording.stop();
            }
        });
    }

    static void collections(Round round) {
        round.disturb("collector", Duration.ofSeconds(2), _ -> System.gc());
        round.repeat("allocator", 1, random -> {
            byte[][] garbage = new byte[16][];
            for (int i = 0; i < garbage.length; i++) garbage[i] = new byte[random.nextInt(GARBAGE_BYTES) + 1];
            Round.check("a new array's first byte", 0, garbage[random.nextInt(garbage.length)][0]);
        });
    }
}
