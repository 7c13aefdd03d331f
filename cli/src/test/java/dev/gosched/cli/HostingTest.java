package dev.gosched.cli;

import static dev.gosched.cli.Hazards.AGENT;
import static dev.gosched.cli.Hazards.CLASSES;
import static dev.gosched.cli.Hazards.JAR;
import static dev.gosched.cli.Hazards.OPENS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runtime works in the places where programs are deployed. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class HostingTest {
    private static final String SOON_IDLE = "-Dgosched.idleTimeout=10ms";

    @TempDir
    Path dir;

    @Test
    void aBundledCopyRestsWakesAndIsCollected() throws Exception {
        assertThat(new Hazards(dir, OPENS, SOON_IDLE, "-cp", CLASSES).outputOf("Redeploying", JAR))
                .containsExactly("collected", "collected again");
    }

    /** The first is loaded between two registrations with the Flight Recorder, and the second as the freezer connects. */
    @ParameterizedTest
    @ValueSource(strings = {"observe.Flight$GroupFigures", "jvm.Outsiders"})
    void aBundledCopyIsCollectedThoughItsLoaderClosesMidway(String lastClass) throws Exception {
        Hazards host = new Hazards(dir, OPENS, "-Dgosched.idleTimeout=200ms", "-cp", CLASSES);

        assertThat(host.outputOf("ClosingMidway", JAR, "dev.gosched.internal." + lastClass))
                .containsExactly("collected");
    }

    @Test
    void aBundledCopyAndTheAgentShareAJvm() throws Exception {
        assertThat(new Hazards(dir, AGENT, OPENS, SOON_IDLE).outputOf("TwoCopies", JAR))
                .containsExactly(
                        "each has frozen a hog", "the host answers: true", "collected", "the idle host answers: true");
    }

    @Test
    void theAgentRunsInAnImageOfTheDocumentedModules() throws Exception {
        String[] linking = {"--add-modules=java.base,java.management,java.instrument", "--output=image"};
        new Child(dir, Child.JDK.resolve("bin/jlink"), linking).run().cleanOutput();

        assertThat(new Hazards(dir, AGENT).on(dir.resolve("image")).outputOf("Service", "10"))
                .containsExactly("20 naps, 10 bytes");
    }

    @Test
    void oneCpuAndASmallHeapAreEnoughWithTheDefaultCollector() throws Exception {
        String[] words = {AGENT, "-XX:ActiveProcessorCount=1", "-Xmx256m", "-cp", CLASSES, "dev.gosched.hazards.Small"};

        // Standard error may say that the Serial collector rules out freezing.
        var result = new Child(dir, Child.JAVA, words).run();
        assertThat(result.status()).isZero();
        assertThat(result.out().lines()).containsExactly("20000 woken, 10 bytes", "1 P");
    }
}
