package dev.gosched.internal.sched;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@link Orderings} on the real processor. A twin shows only if two cores are free at once. */
@Tag("long")
class OrderingTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "GateEntry, false, ENTRY_DOES_NOT_FENCE",
        "GateEntry, true, CLAIM_DOES_NOT_FENCE_OTHERS",
        "WorkAgainstRest, false, publishesWithNoFence",
        "ItemAgainstOutcome, false, outcomeFirst"
    })
    void onlyTheTwinShowsTheForbiddenResult(String test, boolean processFence, String twin) throws Exception {
        assertThat(stress(test, processFence, ""))
                .contains("Failed tests: No matches", "Error tests: No matches", "[OK]");
        assertThat(stress(test, processFence, twin)).contains("[FAILED]", "Forbidden");
    }

    private String stress(String test, boolean processFence, String twin) throws Exception {
        Path output = directory.resolve("output");
        String flags = "--add-opens=java.base/java.lang=ALL-UNNAMED -XX:-TieredCompilation" + " -Dverify.processFence="
                + processFence + " -Dverify.twin=" + twin;
        // spotless:off
        Process jcstress = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp", System.getProperty("java.class.path"), "org.openjdk.jcstress.Main",
                        "-v", "-t", test, "-c", "2", "-f", "1", "-fsm", "1", "-sc", "false", "-af", "NONE", "-pth", "false",
                        "-iters", "3", "-time", System.getProperty("verify.stressMillis", "2000"), "-jvmArgs", flags)
                // spotless:on
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            jcstress.waitFor();
            return Files.readString(output);
        } finally {
            jcstress.descendants().forEach(ProcessHandle::destroy);
            jcstress.destroy();
        }
    }
}
