package dev.gosched.cli;

import static dev.gosched.cli.Child.gosched;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.internal.jvm.release.Release;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The shell half of bin/gosched: finding a JDK and building. */
@Tag("slow")
class LauncherTest {
    private static final Set<String> NOT_SOURCES = Set.of("target", ".git", "node_modules");
    private static final String RELEASE = Integer.toString(Runtime.version().feature());

    @TempDir
    Path dir;

    @BeforeEach
    void writeProgram() throws IOException {
        Files.writeString(dir.resolve("Hello.java"), "void main() { IO.println(Runtime.version().feature()); }");
    }

    @Test
    void anOlderDefaultJdkIsPassedOver() throws Exception {
        Path old = jdk17();
        String path = String.join(File.pathSeparator, old + "/bin", Child.JDK + "/bin", System.getenv("PATH"));
        var child = gosched(dir, "run", "Hello.java").env("JAVA_HOME", old).env("PATH", path);

        assertThat(child.run().cleanOutput()).containsExactly(RELEASE);
    }

    @Test
    void aChosenJdkOfAnotherVersionIsRefused() throws Exception {
        Path old = jdk17();

        assertThat(gosched(dir, "run", "Hello.java")
                        .env("GOSCHED_JDK", old)
                        .run()
                        .refusal())
                .contains("no " + Release.SUPPORTED + " at " + old);
    }

    @Test
    void withNoSuitableJdkBothScriptsSaySo() throws Exception {
        // The tests run on a supported JDK, so a copy of the scripts looks for a version that nobody has.
        copySources(Home.ROOT.resolve("bin"), dir.resolve("bin"));
        Path search = dir.resolve("bin/lib/jdk.sh");
        Files.writeString(search, Files.readString(search).replaceAll("est_jdk=\\d+", "est_jdk=999"));

        for (String script : List.of("bin/gosched", "bin/mvn")) {
            assertThat(new Child(dir, dir.resolve(script), "--version").run().refusal())
                    .contains("no JDK 999 to 999 found", "JAVA_HOME");
        }
    }

    @Test
    @Timeout(240)
    void aFreshCloneIsBuiltOnceAndAgainOnlyAfterAnEdit() throws Exception {
        Path checkout = dir.resolve("a user's checkout");
        cloneWithWindowsLineEndings(checkout);
        Path link = Files.createSymbolicLink(dir.resolve("link"), checkout.resolve("bin/gosched"));
        Callable<Child.Result> hello = () -> new Child(dir, link, "run", "Hello.java").run();

        try (var threads = Executors.newCachedThreadPool()) {
            assertThat(threads.invokeAll(List.of(hello, hello)))
                    .map(future -> future.get())
                    .allSatisfy(
                            result -> assertThat(result.out()).as(result.err()).isEqualTo(RELEASE + "\n"))
                    .filteredOn(result -> result.err().contains("building"))
                    .hasSize(1);
        }
        assertThat(hello.call().cleanOutput()).containsExactly(RELEASE);

        Files.writeString(checkout.resolve("cli/src/main/java/Broken.java"), "class Broken {");
        assertThat(hello.call().failure()).contains("Broken.java", "the build failed");
    }

    /** Goes through a repository of its own, so that it clones the files as they are now, committed or not. */
    private void cloneWithWindowsLineEndings(Path checkout) throws Exception {
        Path origin = dir.resolve("origin");
        copySources(Home.ROOT, origin);
        git("-C", "origin", "init");
        git("-C", "origin", "add", ".");
        git("-C", "origin", "-c", "user.name=test", "-c", "user.email=", "commit", "--message=All");
        git("clone", "--config=core.autocrlf=true", origin.toUri().toString(), checkout.toString());
    }

    private void git(String... arguments) throws Exception {
        var result = new Child(dir, Path.of("git"), arguments)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .run();
        assertThat(result.status()).as(result.err()).isZero();
    }

    private Path jdk17() throws IOException {
        Path home = dir.resolve("jdk-17");
        Path bin = Files.createDirectories(home.resolve("bin"));
        Files.writeString(home.resolve("release"), "JAVA_VERSION=\"17.0.25\"\n");
        for (String tool : List.of("java", "javac")) {
            Files.writeString(bin.resolve(tool), "#!/bin/sh\nexit 17\n");
            Files.setPosixFilePermissions(bin.resolve(tool), PosixFilePermissions.fromString("rwx------"));
        }
        return home;
    }

    private static void copySources(Path from, Path to) throws IOException {
        Files.copy(from, to, COPY_ATTRIBUTES);
        if (Files.isDirectory(from)) {
            try (var entries = Files.newDirectoryStream(from)) {
                for (Path entry : entries) {
                    if (!NOT_SOURCES.contains(entry.getFileName().toString())) {
                        copySources(entry, to.resolve(entry.getFileName()));
                    }
                }
            }
        }
    }
}
