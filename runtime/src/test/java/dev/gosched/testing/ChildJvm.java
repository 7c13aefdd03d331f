package dev.gosched.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a main class of the tests in a JVM of its own, on the same switch path and OS layer as this one. */
public final class ChildJvm {
    private static final int LIMIT_SECONDS = 50 * Await.SLOWDOWN;

    private final Class<?> main;
    private final List<String> flags = new ArrayList<>();
    private boolean opened = true;

    /** How a child ended. */
    public record Result(int status, String out, String err) {
        /** Asserts an exit status of 0, and returns the standard output without its last line break. */
        public String succeeded() {
            assertThat(status).as("exit status of %s", this).isZero();
            return out.stripTrailing();
        }
    }

    private ChildJvm(Class<?> main) {
        this.main = main;
    }

    public static ChildJvm of(Class<?> main) {
        return new ChildJvm(main);
    }

    /** Adds JVM flags. The collector is G1 unless one of them chooses another. */
    public ChildJvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    /** Leaves out the {@code --add-opens} flag that gosched needs. */
    public ChildJvm withoutAddOpens() {
        opened = false;
        return this;
    }

    /** Runs the child to its end, and fails if that does not come. */
    public Result run(String... args) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        if (opened) command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
        if (flags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"))) command.add("-XX:+UseG1GC");
        command.add("-Dgosched.switch=" + System.getProperty("gosched.switch", "direct"));
        command.add("-Dgosched.os=" + System.getProperty("gosched.os", "native"));
        command.add("-Dtest.slowdown=" + Await.SLOWDOWN);
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(args));
        try {
            return execute(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError("interrupted while " + main.getName() + " ran", e);
        }
    }

    private Result execute(List<String> command) throws IOException, InterruptedException {
        Path out = Files.createTempFile("gosched", ".out");
        Path err = Files.createTempFile("gosched", ".err");
        Process process = new ProcessBuilder(command)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            boolean ended = process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS);
            var result = new Result(ended ? process.exitValue() : -1, Files.readString(out), Files.readString(err));
            assertThat(ended).as("%s ended: %s", main.getName(), result).isTrue();
            return result;
        } finally {
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }
}
