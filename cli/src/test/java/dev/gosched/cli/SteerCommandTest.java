package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SteerCommandTest {
    private static final String PROGRAM = """
            void main() throws Exception {
                Thread.ofVirtual().name("runaway").start(() -> {
                    IO.println("ready");
                    while (!Thread.interrupted()) Thread.onSpinWait();
                }).join();
                IO.println("stopped");
                IO.readln();
            }
            """;
    private static final String NAME = "json <b>\"+%\n\033[2J";
    private static final String PRINTED = "json <b>\"+%??[2J";

    @TempDir
    Path directory;

    private Process program;
    private String pid;

    @BeforeEach
    void startProgram() throws Exception {
        Files.writeString(directory.resolve("Program.java"), PROGRAM);
        program = Child.gosched(directory, "run", "Program.java").start();
        pid = Long.toString(program.pid());
        assertThat(program.inputReader().readLine()).isEqualTo("ready");
    }

    @AfterEach
    void endProgram() {
        program.destroyForcibly();
    }

    @Test
    void aRunawayIsFoundLimitedAndInterrupted() throws Exception {
        JsonObject busiest = top().getAsJsonArray("busiest").get(0).getAsJsonObject();
        assertThat(busiest.get("name").getAsString()).isEqualTo("runaway");
        String id = busiest.get("id").getAsString();

        assertThat(refusal("group", pid, NAME, "--weight", "0", "--limit", "1")).contains("weight", "not 0");
        assertThat(refusal("goroutine", pid, id, "--move", NAME)).endsWith("there is no CPU group \"" + PRINTED + "\"");
        assertThat(refusal("goroutine", pid, id)).contains("--move or --interrupt");
        assertThat(output("group", pid, NAME, "--weight", "3", "--limit", "0.1"))
                .isEqualTo("the new CPU group \"" + PRINTED + "\" has weight 3 and a limit of 0.1 cores");
        assertThat(output("goroutine", pid, id, "--move", NAME)).startsWith("moved goroutine " + id);

        assertThat(output("dump", pid)).containsPattern("\"runaway\" \\[.*, CPU [\\d.]+m?s, group \"json <b>");
        assertThat(output("top", "-n", "1", "-d", "0.1", pid)).contains("3     0.1  " + PRINTED, "\noldest  ");
        assertThat(top().getAsJsonArray("cpuGroups").asList()).anySatisfy(element -> {
            JsonObject group = element.getAsJsonObject();
            assertThat(group.get("name").getAsString()).isEqualTo(NAME);
            assertThat(group.get("cpuNanos").getAsLong()).isPositive();
            assertThat(group.get("waitNanos").getAsLong()).isPositive();
        });

        assertThat(output("goroutine", pid, id, "--interrupt")).isEqualTo("interrupted goroutine " + id);
        assertThat(program.inputReader().readLine()).isEqualTo("stopped");
    }

    private JsonObject top() throws Exception {
        return JsonParser.parseString(output("top", "--json", "-n", "1", "-d", "0.3", pid))
                .getAsJsonObject();
    }

    private String output(String... arguments) throws Exception {
        return String.join("\n", Child.gosched(directory, arguments).run().cleanOutput());
    }

    private String refusal(String... arguments) throws Exception {
        return Child.gosched(directory, arguments).run().refusal();
    }
}
