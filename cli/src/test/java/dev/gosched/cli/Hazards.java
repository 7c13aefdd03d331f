package dev.gosched.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Builds the commands that run the programs of {@code dev.gosched.hazards}. */
final class Hazards {
    /** {@code -Dtest.jar=FILE} puts another build of the runtime to the same tests. */
    static final String JAR = System.getProperty("test.jar", Home.RUNTIME_JAR.toString());

    static final String AGENT = "-javaagent:" + JAR;
    static final String OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED";
    static final String CLASSES = Home.ROOT.resolve("cli/target/test-classes").toString();

    private final Path directory;
    private final List<String> command = new ArrayList<>(List.of(
            Child.JAVA.toString(),
            "-ea",
            "-XX:+UseG1GC", // the collector under which hogs are frozen
            "-XX:-CreateCoredumpOnCrash",
            "-Dgosched.procs=2",
            "-Dgosched.slice=1ms",
            "-Dgosched.warnings=false", // several hazards make freezing unavailable
            "-cp",
            CLASSES + ":" + JAR));

    /** Later options win over these defaults. */
    Hazards(Path directory, String... options) {
        this.directory = directory;
        command.addAll(List.of(options));
    }

    /** Uses another Java home. */
    Hazards on(Path home) {
        command.set(0, home.resolve("bin/java").toString());
        return this;
    }

    /** Puts a launcher before the JVM's command. */
    Hazards under(String... launcher) {
        command.addAll(0, List.of(launcher));
        return this;
    }

    /** In that JVM, glibc overwrites memory as it is freed, so that a later use of it does not go unnoticed. */
    Child.Result run(String program, String... arguments) throws IOException, InterruptedException {
        String[] words = Stream.of(command, List.of("dev.gosched.hazards." + program), List.of(arguments))
                .flatMap(List::stream)
                .skip(1)
                .toArray(String[]::new);
        return new Child(directory, Path.of(command.getFirst()), words)
                .env("MALLOC_PERTURB_", 165)
                .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
                .run();
    }

    /** The output of a run that succeeded and had nothing to warn of. The JVM reports a crash there. */
    List<String> outputOf(String program, String... arguments) throws IOException, InterruptedException {
        Child.Result result = run(program, arguments);
        assertThat(result.status()).as(result.out() + result.err()).isZero();
        return result.cleanOutput();
    }

    /** Compiles a C file of the checkout, and returns the result's path. */
    static String compile(Path directory, String source, String... options) throws IOException, InterruptedException {
        String output = directory.resolve("compiled").toString();
        var words = Stream.concat(Stream.of(options), Stream.of("-o", output, Home.ROOT + "/" + source));
        new Child(directory, Path.of("cc"), words.toArray(String[]::new)).run().cleanOutput();
        return output;
    }

    /** Packs a file or directory of the test classes into a jar, and returns its path. */
    static String pack(Path directory, String entry, String... options) {
        String jar = directory.resolve("packed.jar").toString();
        String[] words = Stream.of(List.of("-c", "-f", jar), List.of(options), List.of("-C", CLASSES, entry))
                .flatMap(List::stream)
                .toArray(String[]::new);
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, words))
                .isZero();
        return jar;
    }
}
