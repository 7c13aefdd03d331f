package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchModuleCommandTest {
    /** Asks the command line directly, since bin/gosched would build the bench module in the middle of this build. */
    @ParameterizedTest
    @ValueSource(strings = {"bench", "stress"})
    void theWholeCommandLineGoesToTheBenchModule(String command, @TempDir Path dir) throws Exception {
        var child = new Child(
                dir,
                Child.JAVA,
                "-Dgosched.home=" + Home.ROOT,
                "-Dgosched.handoff=" + dir.resolve("answer"),
                "-cp",
                Home.ROOT.resolve("cli/target/gosched-cli.jar").toString(),
                Gosched.class.getName(),
                command,
                "--help",
                "--",
                "run");

        assertThat(child.run().cleanOutput()).isEmpty();
        assertThat(dir.resolve("answer"))
                .content()
                .startsWith("shift $(($# - 4)); exec")
                .contains("--add-opens", "-Dgosched.home=")
                .endsWith("gosched-bench.jar' 'dev.gosched.bench.Main' \"$@\"");
    }
}
