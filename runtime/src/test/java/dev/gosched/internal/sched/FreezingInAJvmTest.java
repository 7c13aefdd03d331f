package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.Habit.CALL_FREE_LOOP;
import static dev.gosched.internal.sched.Herd.Habit.DEFLATER;
import static dev.gosched.internal.sched.Herd.Habit.YIELDING;
import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static dev.gosched.internal.sched.Herd.stats;
import static dev.gosched.testing.InOwnJvm.SHORT_SLICE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Preempted goroutines beside collectors, debuggers, signals, dumps and the JVM's exit. */
@Tag("slow")
class FreezingInAJvmTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-XX:+UseG1GC | true",
                "-XX:+UseShenandoahGC | true",
                "-XX:+UseSerialGC | false",
                "-XX:+UseZGC | false",
                "-Dgosched.preempt=detach | false",
                "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0 | false"
            })
    void theStatisticsTellTheModeAndHogsHoldUpNeitherCollectionsNorExit(String flag, boolean freezes) {
        var result = ChildJvm.of(Exiting.class)
                .flags(flag, "-Dgosched.procs=1", SHORT_SLICE, "-Dgosched.warnings=false")
                .run(freezes ? "exit" : "return");
        assertThat(result.succeeded()).isEqualTo(freezes + " " + freezes);
        assertThat(result.err()).isEmpty();
    }

    @Test
    void mainReturnsWithGoroutinesFrozen() {
        assertThat(ChildJvm.of(Exiting.class)
                        .flags("-Dgosched.procs=1", SHORT_SLICE)
                        .run("return")
                        .succeeded())
                .isEqualTo("true true");
    }

    static final class Exiting {
        public static void main(String[] args) {
            Herd.of(2, DEFLATER);
            Herd.of(1, CALL_FREE_LOOP);
            awaitSleeper(3);
            Await.until("hogs are frozen", () -> !stats().freezes() || stats().frozen() == 2);
            System.gc();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                awaitSleeper(1);
                System.out.println(stats().freezes() + " " + (stats().timesFrozen() > 0));
            }));
            if (args[0].equals("exit")) System.exit(0);
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void everythingGoesOnAfterTheProcessIsStoppedAndContinued() {
        ChildJvm.of(Stopped.class).flags("-Dgosched.procs=1", SHORT_SLICE).run().succeeded();
    }

    static final class Stopped {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (var herd = Herd.of(8, CALL_FREE_LOOP)) {
                Await.until("hogs are frozen", () -> stats().frozen() == 7);
                String self = Long.toString(ProcessHandle.current().pid());
                Process signals =
                        new ProcessBuilder("sh", "-c", "kill -STOP $0; sleep 0.3; kill -CONT $0", self).start();
                assertThat(signals.waitFor()).isZero();
                awaitSleeper(5);
                herd.awaitProgressOfEach();
                Await.until("hogs are frozen again", () -> stats().frozen() == 7);
            }
        }
    }

    @Test
    void theJdksThreadDumpReadsGoroutinesThatSwitchOrAreFrozen(@TempDir Path directory) {
        ChildJvm.of(Dumped.class).flags(SHORT_SLICE).run(directory.toString()).succeeded();
    }

    static final class Dumped {
        public static void main(String[] args) throws IOException {
            try (var yielders = Herd.of(10, YIELDING)) {
                for (int i = 0; i < 40; i++) assertThat(dump(args[0], i)).contains("yieldNow");
                try (var hogs = Herd.of(4, DEFLATER)) {
                    for (int i = 0; i < 10; i++) assertThat(dump(args[0], i)).contains("deflate");
                    hogs.awaitProgressOfEach();
                }
                yielders.awaitProgressOfEach();
            }
        }

        private static String dump(String directory, int number) throws IOException {
            Path file = Path.of(directory, "dump");
            Files.deleteIfExists(file);
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(
                            file.toString(), number % 2 == 0 ? ThreadDumpFormat.JSON : ThreadDumpFormat.TEXT_PLAIN);
            return Files.readString(file);
        }
    }
}
