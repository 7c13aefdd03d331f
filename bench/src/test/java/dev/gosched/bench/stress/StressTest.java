package dev.gosched.bench.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gosched.Chan;
import dev.gosched.bench.Agent;
import dev.gosched.bench.Main;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StressTest {
    private static final Duration BRIEF = Duration.ofMillis(10);
    private static final Duration PATIENT = Duration.ofSeconds(20);

    private final Round round = new Round(new SplittableRandom(1), false);

    @Test
    void aShortRunPassesInEverySetup(@TempDir Path directory) throws Exception {
        assumeTrue(Files.isRegularFile(Agent.locationOf(Chan.class)), "the agent needs the runtime's jar");
        Path log = directory.resolve("log");
        Process stress = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "-XX:+UseG1GC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "stress",
                        "--seed=1",
                        "--round=500ms",
                        "--duration=2s",
                        "--patience=30s")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = stress.waitFor(55, TimeUnit.SECONDS);
            assertThat(Files.readString(log))
                    .containsPattern("agent .* [1-9][\\d,]* JVMTI samples")
                    .containsPattern("late .* [1-9][\\d,]* JVMTI samples")
                    .contains("library passed; exiting with hogs frozen", "every setup passed");
            assertThat(ended).isTrue();
            assertThat(stress.exitValue()).isZero();
        } finally {
            stress.descendants().forEach(ProcessHandle::destroyForcibly);
            stress.destroyForcibly();
        }
    }

    @Test
    void aStallFailsWithItsNameAndStacks() {
        try (Chan<Boolean> silent = Chan.unbuffered()) {
            round.go("listener", 1, _ -> silent.receiveOrNull());
            assertThatThrownBy(() -> round.finish(BRIEF, BRIEF))
                    .hasMessageContaining("stalled waiting for [listener 0]")
                    .hasMessageContaining("Round.finish");
        }
    }

    @Test
    void aLostElementFails() {
        round.balance("elements", () -> 2, () -> 1);
        assertThatThrownBy(() -> round.finish(BRIEF, PATIENT)).hasMessage("elements: expected 2, found 1");
    }

    @Test
    void aGoroutinesFailureFails() {
        var failure = new IllegalStateException();
        round.go("thrower", 1, _ -> {
            throw failure;
        });
        assertThatThrownBy(() -> round.finish(BRIEF, PATIENT)).cause().isSameAs(failure);
    }

    @Test
    void growthAfterTheWarmUpFails() {
        var threads = new Plateau("threads", 10);
        for (long count : new long[] {5, 50, 20, 60}) threads.check(count);
        assertThatThrownBy(() -> threads.check(61)).hasMessage("grew from 50 to 61 threads");
    }
}
