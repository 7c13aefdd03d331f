package dev.gosched.cli;

import static dev.gosched.cli.Hazards.AGENT;
import static dev.gosched.cli.Hazards.OPENS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.hazards.Parent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that the runtime lacks or is denied harms the process, and nothing of the runtime's leaks out of it. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class HostSafetyTest {
    @TempDir
    Path dir;

    @Test
    void anOutOfMemoryErrorThatIsCaughtBesideFrozenHogsEndsNothing() throws Exception {
        Child.Result result = new Hazards(dir, AGENT, "-Xmx16m").run("FullHeap");

        assertThat(result.out()).as(result.err()).isEqualTo("8 errors caught, and hogs are still frozen\n");
        assertThat(result.status()).isZero();
    }

    /** Without any epoll the JDK's own sockets fail too, so that program uses none. */
    @ParameterizedTest
    @CsvSource({"kill, unlisted, 10", "eperm, membarrier, 10", "eperm, epoll_pwait2, 10", "eperm, epoll, 0"})
    void aServiceRunsUnderASystemCallFilter(String refusal, String group, String bytes) throws Exception {
        Files.write(
                dir.resolve("listed.h"),
                Files.readAllLines(Home.ROOT.resolve("cli/src/test/c/system-service.txt")).stream()
                        .filter(line -> !line.startsWith("#"))
                        .flatMap(line -> Stream.of(line.split(" ")))
                        .map(call -> "#ifdef SYS_" + call + "\nSYS_" + call + ",\n#endif")
                        .toList());
        String deny = Hazards.compile(dir, "cli/src/test/c/deny.c", "-I" + dir);

        assertThat(new Hazards(dir, AGENT).under(deny, refusal, group).outputOf("Service", bytes))
                .containsExactly("20 naps, " + bytes + " bytes");
    }

    @Test
    void aChildProcessInheritsNothingOfTheRuntimes() throws Exception {
        List<String> withoutGosched =
                new Child(dir, Path.of("sh"), "-c", Parent.INHERITANCE).run().cleanOutput();

        assertThat(withoutGosched).singleElement().asString().contains("Cpus_allowed_list");
        assertThat(new Hazards(dir, AGENT).outputOf("Parent")).isEqualTo(withoutGosched);
    }

    @Test
    void theHostsSocketsOutliveAClassLoaderThatHeldTheRuntime() throws Exception {
        assertThat(new Hazards(dir, OPENS, "-cp", Hazards.CLASSES).outputOf("Undeploying", Hazards.JAR))
                .containsExactly("50 bytes in the application", "10 bytes in the host");
    }

    @Test
    void freezingAndNativeLookupsRecoverOnceThereAreDescriptorsAgain() throws Exception {
        var jvm = new Hazards(dir, AGENT, "-cp", Hazards.pack(dir, "dev/gosched/hazards"))
                .under("sh", "-c", "ulimit -n 100 && exec \"$@\"", "sh");

        Child.Result result = jvm.run("NoDescriptors");

        assertThat(result.out()).as(result.err()).isEqualTo("strlen is found: true\nhogs are frozen\n");
        assertThat(result.status()).isZero();
    }
}
