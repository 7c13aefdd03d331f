package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A command run as a user would run it: in a directory of its own, with no JVM options in the environment. */
final class Child {
    static final Path GOSCHED = Home.ROOT.resolve("bin/gosched");
    static final Path JDK = Path.of(System.getProperty("java.home"));
    static final Path JAVA = JDK.resolve("bin/java");

    private static final Set<String> JVM_SETTINGS =
            Set.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "GOSCHED_JDK");

    private static volatile boolean built;

    private final Path directory;
    private final ProcessBuilder builder = new ProcessBuilder();

    Child(Path directory, Path executable, String... arguments) {
        this.directory = directory;
        builder.directory(directory.toFile());
        builder.command().add(executable.toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeAll(JVM_SETTINGS);
        builder.environment().put("JAVA_HOME", JDK.toString());
    }

    static Child gosched(Path directory, String... arguments) throws IOException, InterruptedException {
        // A checkout whose last build was cut short builds again first, and says so. No test expects that line.
        if (!built) {
            var version = new Child(directory, GOSCHED, "--version").run();
            assertThat(version.out()).as(version.err()).matches("gosched \\d\\S+\n");
            built = true;
        }
        return new Child(directory, GOSCHED, arguments);
    }

    Child env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    Process start() throws IOException {
        return builder.start();
    }

    Result run() throws IOException, InterruptedException {
        Path out = Files.createTempFile(directory, "stdout", null);
        Path err = Files.createTempFile(directory, "stderr", null);
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            process.getOutputStream().close();
            return new Result(process.waitFor(), Files.readString(out), Files.readString(err));
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    record Result(int status, String out, String err) {
        /** The output of a run that succeeded and had nothing to warn of. */
        List<String> cleanOutput() {
            assertThat(err).isEmpty();
            assertThat(status).isZero();
            return out.lines().toList();
        }

        /** The error output of a run that failed before it printed anything else. */
        String failure() {
            assertThat(status).isNotZero();
            assertThat(out).isEmpty();
            return err;
        }

        /** The single line with which a run was refused. */
        String refusal() {
            assertThat(failure()).hasLineCount(1);
            return err.strip();
        }
    }
}
