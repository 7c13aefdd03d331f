package dev.gosched.cli;

import static dev.gosched.cli.Child.gosched;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceOptionTest {
    @TempDir
    Path dir;

    @BeforeEach
    void writeProgram() throws Exception {
        Files.writeString(dir.resolve("Waits.java"), """
                void main() throws Exception {
                    dev.gosched.Go.go(() -> IO.println("started"));
                    Thread.sleep(60_000);
                }
                """);
    }

    @Test
    void aProgramEndedByASignalLeavesAPageThatNamesGoroutinesByTheirLine() throws Exception {
        Process process = gosched(dir, "run", "--trace", "my trace.HTML", "Waits.java", "secret")
                .start();
        try (var output = process.inputReader(UTF_8)) {
            assertThat(output.readLine()).isEqualTo("started");
            process.toHandle().destroy();
            assertThat(process.waitFor()).isEqualTo(128 + 15);
        } finally {
            process.destroyForcibly();
        }

        assertThat(dir.resolve("my trace.HTML"))
                .content(UTF_8)
                .contains("\"program\":\"Waits.java\"", "\"Waits.java:2\"")
                .doesNotContain("secret")
                .endsWith("</html>\n");
    }

    @ParameterizedTest
    @CsvSource({"out.txt, needs a .html or .json file", "missing/out.html, cannot write", "folder.json, cannot write"})
    void aBadPathIsRefusedBeforeTheProgramStarts(String path, String message) throws Exception {
        Files.createDirectory(dir.resolve("folder.json"));

        assertThat(gosched(dir, "run", "--trace", path, "Waits.java").run().refusal())
                .contains(message, path);
    }
}
