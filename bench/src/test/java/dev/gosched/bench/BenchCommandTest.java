package dev.gosched.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class BenchCommandTest {
    private static final String TINY = " --scale 0.001 --warmup 0 --iterations 2 --forks 1";

    private final StringWriter output = new StringWriter();

    @Test
    void aForkIsMeasuredAndAMissingGoIsSkipped(@TempDir Path directory) throws IOException {
        Path json = directory.resolve("results.json");
        String missingGo = directory.resolve("go").toString();

        int status = bench("pingpong --peers gosched,go" + TINY, "--go", missingGo, "--json", json.toString());

        assertThat(status).as(output.toString()).isZero();
        assertThat(output.toString()).containsPattern("pingpong +[0-9.]+ +skipped");
        var results =
                JsonParser.parseString(Files.readString(json)).getAsJsonObject().getAsJsonArray("results");
        assertThat(results.get(0)
                        .getAsJsonObject()
                        .getAsJsonObject("iterations")
                        .getAsJsonArray("CPU"))
                .hasSize(2);
    }

    @Test
    void peersTakeTurnsWithSeveralCasesInAProcess() {
        assertThat(bench("spawn sleep --peers gosched,jdk --scale 0.00001 --warmup 0 --iterations 1 --forks 2"))
                .as(output.toString())
                .isZero();
        assertThat(output.toString())
                .containsPattern("(spawn on gosched.*\nsleep on gosched.*\nspawn on jdk.*\nsleep on jdk.*\n){2}")
                .containsPattern("sleep +[0-9]+ \\[");
    }

    @Test
    void runningOutOfMemoryAndHangingAreResults() {
        assertThat(bench("heap-10x400ms-64mb --peers jdk --quick --jvm-option=-Xmx32m"))
                .isZero();
        assertThat(bench("burst-4x2000ms --peers jdk --quick --scale 100 --timeout 1"))
                .isZero();
        assertThat(output.toString()).containsPattern("64mb +OUT OF MEMORY").containsPattern("2000ms +HUNG");
    }

    @Test
    void aCasesOwnJvmOptionsReachItsFork() {
        assertThat(bench("floor stuck-dns --peers jdk" + TINY))
                .as(output.toString())
                .isZero();
        assertThat(output.toString()).containsPattern("floor +[0-9.]+").containsPattern("stuck-dns +[0-9.]+");
    }

    @Test
    void everyModelRunsTheSameWork() {
        assertThat(bench("models-spawn" + TINY)).as(output.toString()).isZero();
        assertThat(output.toString())
                .containsPattern("G-M-P +G-M +N:1 +1:1\nmodels-spawn +[0-9.]+( +[0-9.]+ \\S+){3}\n");
    }

    @Test
    void aServerIsSkippedWithoutWrk(@TempDir Path directory) {
        assertThat(bench(
                        "echo-10 spring --quick",
                        "--wrk",
                        directory.resolve("wrk").toString()))
                .isZero();
        assertThat(output.toString()).containsPattern("echo-10( +skipped){3}").containsPattern("spring( +skipped){2}");
    }

    @Test
    void aFailedForkFailsTheCommand() {
        assertThat(bench("spawn --peers jdk --jvm-option=-XX:+NoSuchOption" + TINY))
                .isOne();
        assertThat(output.toString()).containsPattern("spawn +FAILED").contains("Unrecognized VM option");
    }

    @ParameterizedTest
    @CsvSource({
        "pingpang, No suite or case is named 'pingpang'",
        "--iterations 0, --iterations must be",
        "--forks 0, --forks must be",
        "--scale 0, --scale must be",
        "--peers rust, rust",
        "--json ., Cannot write ."
    })
    void badArgumentsAreRefusedBeforeAnythingRuns(String arguments, String message) {
        assertThat(bench(arguments)).isEqualTo(2);
        assertThat(output.toString()).contains(message);
    }

    private int bench(String words, String... more) {
        var writer = new PrintWriter(output, true);
        var arguments = Stream.concat(Stream.of(("bench " + words).split(" ")), Stream.of(more));
        return Main.commandLine().setOut(writer).setErr(writer).execute(arguments.toArray(String[]::new));
    }
}
