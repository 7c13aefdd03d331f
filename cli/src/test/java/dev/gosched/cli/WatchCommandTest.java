package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class WatchCommandTest {
    private static final String PROGRAM = """
            import static dev.gosched.Go.*;
            import dev.gosched.Chan;

            static final Chan<Integer> WORK = Chan.unbuffered();

            void main() throws Exception {
                for (int i = 0; i < 100; i++) go(() -> WORK.receive());
                Thread.ofVirtual().name("forgotten").start(() -> Chan.unbuffered().send(1));
                go(() -> { while (true) sleep(Duration.ofMillis(1)); });
                async(() -> { IO.println("ready"); return readInput(); }).await();
            }

            int readInput() throws IOException {
                return System.in.read();
            }
            """;

    @TempDir
    static Path directory;

    private static Process program;
    private static String pid;

    @BeforeAll
    static void startProgram() throws Exception {
        Files.writeString(directory.resolve("Program.java"), PROGRAM);
        program =
                Child.gosched(directory, "run", "--procs", "3", "Program.java").start();
        pid = Long.toString(program.pid());
        assertThat(program.inputReader().readLine()).isEqualTo("ready");
    }

    @AfterAll
    static void endProgram() {
        program.destroyForcibly();
    }

    @Test
    void dumpGroupsGoroutinesAndShowsPlainVirtualThreads() throws Exception {
        assertThat(output("dump", pid))
                .startsWith("103 goroutines\n")
                .contains("100 goroutines [chan receive, ", "\"forgotten\" [chan send, ", "(Program.java:7)");
        assertThat(Path.of("/tmp/.gosched_pid" + pid)).doesNotExist();
    }

    @Test
    void dumpOfLeaksLeavesOutWhatCanStillWake() throws Exception {
        assertThat(output("dump", pid, "--leaks")).startsWith("1 goroutine\n").contains("\"forgotten\"");
    }

    @Test
    void dumpOfBlameShowsTheBlockedCall() throws Exception {
        assertThat(output("dump", "--blame", pid))
                .containsPattern("blocked \\d+ time")
                .contains("Program.readInput");
    }

    @Test
    void topShowsEachProcessorAndTheLatency() throws Exception {
        List<String> lines = output("top", pid, "-n", "2", "-d", "0.5").lines().toList();
        assertThat(lines)
                .filteredOn(line -> line.startsWith("goroutines  103 alive"))
                .hasSize(2);
        assertThat(lines)
                .filteredOn(line -> line.matches(" +[012] +(idle|\\d+) .*"))
                .hasSize(2 * 3);
        assertThat(lines).anyMatch(line -> line.startsWith("latency     p50 "));
    }

    @Test
    void dumpAndTopSpeakJson() throws Exception {
        JsonObject dump = json(output("dump", "--json", pid)).getAsJsonObject();
        JsonObject largest = dump.getAsJsonArray("groups").get(0).getAsJsonObject();
        assertThat(dump.get("goroutines").getAsInt()).isEqualTo(103);
        assertThat(largest.get("waitReason").getAsString()).isEqualTo("chan receive");
        assertThat(largest.getAsJsonArray("goroutines")).hasSize(100);
        assertThat(largest.getAsJsonArray("stack").toString()).contains("(Program.java:7)");

        List<String> screens =
                output("top", "--json", "-n", "2", "-d", "0.1", pid).lines().toList();
        assertThat(screens).hasSize(2).allSatisfy(line -> {
            JsonObject screen = json(line).getAsJsonObject();
            assertThat(screen.get("goroutines").getAsInt()).isEqualTo(103);
            assertThat(screen.getAsJsonArray("processors")).hasSize(3);
            assertThat(screen.getAsJsonArray("stalls").toString()).contains("Program.readInput");
        });
    }

    @Test
    void traceRecordsAProgramThatHadNoFlag() throws Exception {
        assertThat(output("trace", "--seconds", "0.2", "--output", "live.json", pid))
                .isEqualTo("wrote live.json");
        var entries = json(Files.readString(directory.resolve("live.json")))
                .getAsJsonObject()
                .getAsJsonArray("traceEvents");
        assertThat(entries.asList())
                .map(entry -> entry.getAsJsonObject().get("name").getAsString())
                .anyMatch(name -> name.matches("never woke: G\\d+ forgotten"))
                .filteredOn(name -> name.startsWith("never woke"))
                .hasSizeBetween(101, 102);

        assertThat(output("trace", "-s", "0.1", pid)).isEqualTo("wrote trace.html");
        assertThat(directory.resolve("trace.html"))
                .content()
                .contains("\"procs\":3,", "\"goroutines\":103,")
                .endsWith("</html>\n");
    }

    @Test
    void traceRefusesBadOptionsBeforeItRecords() throws Exception {
        assertThat(refusal("trace", "--seconds", "0", pid)).contains("--seconds must be");
        assertThat(refusal("trace", "-o", "out.txt", pid)).contains("must be a .html or .json file");
        assertThat(refusal("trace", "-o", "missing/out.html", pid)).contains("cannot write missing/out.html");
    }

    @Test
    void aWrongPidIsRefusedInOneLine() throws Exception {
        assertThat(refusal("dump", "2000000000")).isEqualTo("gosched: there is no process 2000000000");
        assertThat(refusal("top", "java")).contains("PID", "'java'");
        assertThat(refusal("top", pid, "--delay", "0")).contains("--delay must be");
    }

    @Test
    void aJvmWithoutGoschedIsNamedAndLeftAlone() throws Exception {
        Files.writeString(directory.resolve("Plain.java"), "void main() { IO.readln(); }");
        Process plain = new Child(directory, Child.JAVA, "Plain.java").start();
        try {
            assertThat(refusal("dump", Long.toString(plain.pid()))).contains(plain.pid() + " is not running gosched");
            assertThat(plain.isAlive()).isTrue();
        } finally {
            plain.destroyForcibly();
        }
    }

    private static JsonElement json(String text) {
        return new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(text, JsonElement.class);
    }

    private static String output(String... arguments) throws Exception {
        return String.join("\n", Child.gosched(directory, arguments).run().cleanOutput());
    }

    private static String refusal(String... arguments) throws Exception {
        return Child.gosched(directory, arguments).run().refusal();
    }
}
