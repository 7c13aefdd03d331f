package dev.gosched.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class StructuredScopeTest {
    /** The API is a preview, and so needs a JVM of its own. That also tries the kit on classes with no class path entry. */
    @Test
    void aStructuredTaskScopeBelongsToTheSimulation() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-preview",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "-XX:+EnableDynamicAgentLoading",
                        "-XX:TieredStopAtLevel=1",
                        "--class-path=" + System.getProperty("java.class.path"),
                        "src/test/resources/StructuredScopes.java")
                .redirectErrorStream(true)
                .start();
        try (var output = child.inputReader()) {
            assertThat(output.readAllLines()).containsExactly("winners [a, b]", "timed out after [PT1H]");
        } finally {
            child.destroyForcibly();
        }
    }
}
