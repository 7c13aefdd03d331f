package dev.gosched.diag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;

class FiguresTest {
    @Test
    void jmxAndTheFlightRecorderCarryGroupsAndTheHistogram() {
        ChildJvm.of(Watched.class).run().succeeded();
    }

    static final class Watched {
        private static final String NAME = "a,b=\"c\"";

        public static void main(String[] args) throws Exception {
            CpuGroup.named(NAME)
                    .setWeight(7)
                    .setLimit(0.1)
                    .run(() -> Go.go(() -> {
                        while (true) Thread.onSpinWait();
                    }));
            Go.go(() -> {
                while (true) Go.sleep(Duration.ofMillis(1));
            });
            try (var unasked = new Recording()) {
                unasked.start();
                throughJmx();
                Await.until(
                        "the events are known",
                        () -> FlightRecorder.getFlightRecorder().getEventTypes().stream()
                                .anyMatch(type -> type.getName().equals("dev.gosched.LatencyBucket")));
                unasked.stop();
                assertThat(eventsOf(unasked))
                        .noneMatch(event -> event.getEventType().getName().startsWith("dev.gosched"));
            }
            throughTheRecorder();
        }

        private static void throughJmx() throws Exception {
            var server = ManagementFactory.getPlatformMBeanServer();
            var name = new ObjectName(SchedulerMXBean.NAME);
            Await.until("it is registered", () -> server.isRegistered(name));
            SchedulerMXBean bean = JMX.newMXBeanProxy(server, name, SchedulerMXBean.class);

            Await.until("the group has waited", () -> bean.cpuGroup(NAME).waitNanos() > 0);
            assertThat(bean.getCpuGroups()).containsOnlyKeys("default", NAME);
            assertThat(bean.getCpuGroups().get(NAME).cpuNanos()).isPositive();
            assertThat(bean.getCpuGroups().get("default").limit()).isInfinite();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> bean.cpuGroup("none"))
                    .withMessageContaining("\"none\"");

            Await.until(
                    "a wait is sampled",
                    () -> bean.getLatencyHistogram().getLast().samples() > 0);
            assertThat(bean.getLatencyHistogram()).map(LatencyBucket::samples).isSorted();
        }

        private static void throughTheRecorder() {
            Map<String, RecordedEvent> last = new ConcurrentHashMap<>();
            try (var stream = new RecordingStream()) {
                for (String type : List.of("Scheduler", "CpuGroup", "LatencyBucket")) {
                    stream.enable("dev.gosched." + type).withPeriod(Duration.ofMillis(100));
                    stream.onEvent("dev.gosched." + type, event -> {
                        boolean isWanted = switch (type) {
                            case "CpuGroup" -> event.getString("name").equals(NAME);
                            case "LatencyBucket" -> event.getLong("atMost") == Long.MAX_VALUE;
                            default -> true;
                        };
                        if (isWanted) last.put(type, event);
                    });
                }
                stream.startAsync();
                Await.until("each kind has come", () -> last.size() == 3);
            }
            assertThat(last.get("CpuGroup").getInt("weight")).isEqualTo(7);
            assertThat(last.get("CpuGroup").getDuration("cpuTime")).isPositive();
            assertThat(last.get("CpuGroup").getDuration("waitTime")).isPositive();
            assertThat(last.get("LatencyBucket").getLong("samples")).isPositive();
            assertThat(last.get("Scheduler").getDuration("oldestRunnable")).isLessThan(Duration.ofMinutes(1));
            assertThat(last.values()).flatMap(RecordedEvent::getFields).allMatch(field -> field.getLabel() != null);
        }

        private static List<RecordedEvent> eventsOf(Recording recording) throws IOException {
            Path file = Files.createTempFile("gosched", ".jfr");
            try {
                recording.dump(file);
                return RecordingFile.readAllEvents(file);
            } finally {
                Files.delete(file);
            }
        }
    }
}
