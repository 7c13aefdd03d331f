package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archives, unpacked read-only into a path with spaces and started through a symlink from elsewhere. */
@Tag("slow")
class DistributionTest {
    private static final String NAME = "gosched-" + System.getProperty("gosched.version");

    @TempDir
    Path dir;

    private Path installed;
    private List<Path> unpacked;

    @ParameterizedTest
    @ValueSource(strings = {"tar.gz", "zip"})
    void eachArchiveRunsItsExamples(String format) throws Exception {
        install(format);
        String sieve = installed.resolve(NAME + "/examples/Sieve.java").toString();

        assertThat(gosched("run", sieve).run().cleanOutput())
                .isNotEmpty()
                .isEqualTo(Child.gosched(dir, "run", sieve).run().cleanOutput());
    }

    @Test
    void aSourceWithAByteOrderMarkIsCopiedToTheUsersCache() throws Exception {
        install("tar.gz");
        Files.writeString(dir.resolve("Marked.java"), "\uFEFFvoid main() { IO.println(\"ran\"); }");

        assertThat(gosched("run", "Marked.java").run().cleanOutput()).containsExactly("ran");
        assertThat(dir.resolve("cache/gosched")).isNotEmptyDirectory();
    }

    @Test
    void dumpAndTopSeeARunningProgram() throws Exception {
        install("tar.gz");
        Files.writeString(dir.resolve("Waits.java"), """
                import static dev.gosched.Go.*;
                void main() { run(() -> IO.readln("ready\\n")); }
                """);
        Process program = gosched("run", "Waits.java").start();
        try {
            assertThat(program.inputReader().readLine()).isEqualTo("ready");
            String pid = Long.toString(program.pid());

            assertThat(gosched("dump", pid).run().cleanOutput()).anyMatch(line -> line.contains("Waits.java:2"));
            assertThat(gosched("top", pid, "-n", "1", "-d", "0.1").run().cleanOutput())
                    .anyMatch(line -> line.startsWith("goroutines"));
        } finally {
            program.destroy();
            program.waitFor();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"bench", "stress"})
    void commandsThatNeedTheSourcesSaySo(String command) throws Exception {
        install("tar.gz");

        assertThat(gosched(command, "--quick").run().refusal()).contains(command + " needs a checkout");
    }

    /** Modes do not stop root, so this looks as well. */
    @AfterEach
    void nothingWasWrittenIntoIt() throws Exception {
        tool("chmod", "-R", "u+w", installed.toString());
        assertThat(files()).isEqualTo(unpacked);
    }

    private void install(String format) throws Exception {
        installed = Files.createDirectory(dir.resolve("a user's programs"));
        String archive = Home.ROOT.resolve("cli/target/" + NAME + "." + format).toString();
        if (format.equals("zip")) tool("unzip", "-q", archive, "-d", installed.toString());
        else tool("tar", "-xzf", archive, "-C", installed.toString());
        tool("chmod", "-R", "a-w", installed.toString());
        unpacked = files();
        Files.createSymbolicLink(dir.resolve("link"), dir.relativize(installed.resolve(NAME + "/bin/gosched")));
    }

    private Child gosched(String... arguments) {
        return new Child(dir, dir.resolve("link"), arguments).env("XDG_CACHE_HOME", dir.resolve("cache"));
    }

    private void tool(String name, String... arguments) throws Exception {
        var result = new Child(dir, Path.of(name), arguments).run();
        assertThat(result.status()).as(result.err()).isZero();
    }

    private List<Path> files() throws IOException {
        try (var files = Files.walk(installed)) {
            return files.sorted().toList();
        }
    }
}
