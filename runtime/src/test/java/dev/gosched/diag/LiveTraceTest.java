package dev.gosched.diag;

import static dev.gosched.Go.go;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveTraceTest {
    private static final Duration BRIEFLY = Duration.ofMillis(50);

    @TempDir
    Path directory;

    @Test
    void overlappingTracesShowWhatStoodStillAndLeaveNothingBehind() {
        ChildJvm.of(Service.class)
                .flags("-Dgosched.procs=3", "-Dgosched.trace.events=5000")
                .run(directory.toString())
                .succeeded();
    }

    @Test
    void badArgumentsAreRefusedBeforeAnythingIsRecorded() {
        Duration forEver = Duration.ofDays(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Diagnostics.trace(forEver, directory.resolve("out.txt")))
                .withMessageContaining("must be a .html or .json file");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Diagnostics.trace(Duration.ZERO, directory.resolve("out.html")))
                .withMessageContaining("must be positive");
        assertThatIOException().isThrownBy(() -> Diagnostics.trace(forEver, directory.resolve("missing/out.html")));
        assertThat(directory).isEmptyDirectory();
    }

    static final class Service {
        private static final AtomicLong EXCHANGES = new AtomicLong();

        @SuppressWarnings("InfiniteLoop")
        public static void main(String[] args) throws Exception {
            Assembly.startAsJdkDefault();
            Path directory = Path.of(args[0]);
            Process cat = new ProcessBuilder("cat").start();
            Chan<Integer> items = Chan.unbuffered();
            var never = new CompletableFuture<Void>();
            Await.parked(Thread.ofVirtual().name("stuck").start(never::join));
            go(() -> {
                Thread.currentThread().setName("reader");
                cat.getInputStream().read();
            });
            go(() -> {
                Thread.currentThread().setName("consumer");
                items.forEach(_ -> EXCHANGES.incrementAndGet());
            });
            go(() -> {
                while (true) items.send(1);
            });
            Await.until(
                    "the reader blocks",
                    () -> Diagnostics.dump().stream()
                            .anyMatch(g -> g.name().equals("reader")
                                    && g.state() == GoroutineInfo.State.SYSCALL
                                    && g.stack().toString().contains("FileInputStream.read")));

            var endless = Go.async(() -> {
                Diagnostics.trace(Duration.ofDays(1), directory.resolve("endless.html"));
                return true;
            });
            Await.until("the endless trace has begun", () -> recorders() == 1);
            Path file = directory.resolve("brief.json");
            Await.until(
                    "a trace has the consumer",
                    () -> namesInTrace(file).stream().anyMatch(name -> name.matches("G\\d+ consumer")));
            assertThat(namesIn(file))
                    .anyMatch(name -> name.matches("never woke: G\\d+ stuck"))
                    .anyMatch(name -> name.matches("blocked: G\\d+ reader"));

            endless.cancel();
            Await.until("no recorder is left", () -> recorders() == 0);
            long before = EXCHANGES.get();
            Await.until("the program runs on", () -> EXCHANGES.get() > before);
            cat.destroy();
        }

        private static List<String> namesInTrace(Path file) {
            try {
                Diagnostics.trace(BRIEFLY, file);
                return namesIn(file);
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        private static List<String> namesIn(Path file) throws IOException {
            JsonElement trace = JsonParser.parseString(Files.readString(file));
            return trace.getAsJsonObject().getAsJsonArray("traceEvents").asList().stream()
                    .map(entry -> entry.getAsJsonObject().get("name").getAsString())
                    .distinct()
                    .toList();
        }

        /** Counts the live stores of events, to which every recorder and every buffer refers. */
        private static int recorders() {
            try {
                String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "gcClassHistogram",
                                new Object[] {new String[0]},
                                new String[] {String[].class.getName()});
                return histogram
                        .lines()
                        .filter(line -> line.endsWith(".trace.ChunkStore"))
                        .mapToInt(line -> Integer.parseInt(line.strip().split(" +", 3)[1]))
                        .sum();
            } catch (JMException e) {
                throw new AssertionError(e);
            }
        }
    }
}
