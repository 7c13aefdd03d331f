package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What someone sees who starts plain {@code java} with the library on the class path. */
class RuntimeStartupTest {
    private static final String FLAG = "--add-opens=java.base/java.lang=ALL-UNNAMED";

    @TempDir
    Path dir;

    @BeforeEach
    void writeProgram() throws IOException {
        Files.writeString(dir.resolve("Procs.java"), """
                import static dev.gosched.Go.*;
                void main() { run(() -> IO.println(maxProcs())); }
                """);
    }

    @Test
    void theOneFlagIsEnoughAndNothingWarns() throws Exception {
        assertThat(java(FLAG, "-Dgosched.procs=3").cleanOutput()).containsExactly("3");
    }

    @Test
    void theFirstLineNamesTheMissingFlag() throws Exception {
        assertThat(firstErrorLine()).contains("--add-opens", "java.base/java.lang=ALL-UNNAMED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "many"})
    void theFirstLineNamesABadProcsSetting(String procs) throws Exception {
        assertThat(firstErrorLine(FLAG, "-Dgosched.procs=" + procs)).contains("gosched.procs", procs);
    }

    private String firstErrorLine(String... options) throws Exception {
        return java(options).failure().lines().findFirst().orElseThrow();
    }

    private Child.Result java(String... options) throws Exception {
        var arguments = Stream.concat(Stream.of(options), Stream.of("-cp", Home.RUNTIME_JAR.toString(), "Procs.java"));
        return new Child(dir, Child.JAVA, arguments.toArray(String[]::new)).run();
    }
}
