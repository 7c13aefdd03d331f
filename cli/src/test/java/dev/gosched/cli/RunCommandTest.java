package dev.gosched.cli;

import static dev.gosched.cli.Child.gosched;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class RunCommandTest {
    private static final String PRINT_JVM = """
            import java.lang.management.ManagementFactory;
            void main(String[] properties) {
                IO.println(ManagementFactory.getGarbageCollectorMXBeans().getFirst().getName());
                var jvm = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
                IO.println(jvm.getVMOption("G1PeriodicGCInterval").getValue());
                for (String name : properties) IO.println(System.getProperty(name));
            }
            """;

    @TempDir
    Path dir;

    @Test
    void argumentsAndExitStatusPassThroughUntouched() throws Exception {
        write("-it's $(a) dir/Echo.java", """
                void main(String[] args) { for (String arg : args) IO.print(arg + "|"); System.exit(42); }
                """);
        write("options", "expanded");
        var arguments = List.of(
                "--", "a b", "", "@options", "--help", "--procs", "0", "-Jx", "'", "\"q\"", "a\nb\n", "*", "$HOME");
        var command = Stream.concat(Stream.of("run", "--", "-it's $(a) dir/Echo.java"), arguments.stream());

        assertThat(gosched(dir, command.toArray(String[]::new)).run())
                .isEqualTo(new Child.Result(42, String.join("|", arguments) + "|", ""));
    }

    @Test
    void aJarRunsWithNoAgentAndSeesWhatItWouldUnderJavaJar() throws Exception {
        Path jar = jarOf("""
                class App {
                    void main(String[] args) throws Exception {
                        IO.println(System.getProperty("java.class.path") + " " + args[0]);
                        IO.println(Object.class.getModule().isOpen("java.util", App.class.getModule()));
                        IO.println(new java.util.jar.Manifest(App.class.getResourceAsStream("/META-INF/MANIFEST.MF"))
                                .getMainAttributes().getValue("Main-Class"));
                        IO.println(ModuleLayer.boot().findModule("java.instrument").isPresent());
                        Thread.startVirtualThread(() -> IO.println(Thread.currentThread().toString().contains("@gosched-M"))).join();
                        throw new IllegalStateException("its own");
                    }
                }
                """, "Add-Opens: java.base/java.util");

        var result = gosched(dir, "run", "-J--limit-modules=jdk.management", "app.jar", "a b")
                .run();

        assertThat(result.out().lines()).as(result.err()).containsExactly(jar + " a b", "true", "App", "false", "true");
        assertThat(result.err()).startsWith("Exception in thread \"main\" java.lang.IllegalStateException: its own");
        assertThat(result.status()).isOne();
    }

    @Test
    void aJarThatBringsItsOwnGoschedRunsUnderTheAgent() throws Exception {
        Files.copy(Home.RUNTIME_JAR, dir.resolve("own.jar"));
        jarOf("""
                class App {
                    static void main() {
                        IO.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
                    }
                }
                """, "Class-Path: own.jar");

        assertThat(gosched(dir, "run", "app.jar").run().cleanOutput())
                .singleElement()
                .asString()
                .contains("-javaagent:");
    }

    private Path jarOf(String source, String attribute) throws Exception {
        write("App.java", source);
        write("manifest", "Main-Class: App\n" + attribute + "\n");
        Path jar = dir.toRealPath().resolve("app.jar");
        tool("javac", dir.resolve("App.java").toString());
        tool("jar", "cfm", jar.toString(), dir.resolve("manifest").toString(), "-C", dir.toString(), "App.class");
        return jar;
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @Test
    void theProgramOwnsTheProcessItsInputAndItsSignals() throws Exception {
        write("Waits.java", """
                void main() throws Exception {
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> IO.println("hook")));
                    IO.println(IO.readln() + " " + ProcessHandle.current().pid());
                    Thread.sleep(60_000);
                }
                """);
        Process process = gosched(dir, "run", "Waits.java").start();
        try (var input = process.outputWriter(UTF_8);
                var output = process.inputReader(UTF_8)) {
            input.write("typed\n");
            input.flush();
            assertThat(output.readLine()).isEqualTo("typed " + process.pid());

            process.toHandle().destroy();
            assertThat(output.readLine()).isEqualTo("hook");
            assertThat(process.waitFor()).isEqualTo(128 + 15);
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void optionsReachTheJvmAndG1IsTheDefaultEvenOnOneCpu() throws Exception {
        write("Jvm.java", PRINT_JVM);
        var child = gosched(dir, "run", "--procs", "3", "-J-Da=option", "Jvm.java", "gosched.procs", "a", "b")
                .env("JAVA_OPTS", "-XX:ActiveProcessorCount=1 -Da=environment  -Db=\"two words\"");

        assertThat(child.run().cleanOutput())
                .containsExactly("G1 Young Generation", "120000", "3", "option", "two words");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"})
    void theUsersCollectorWins(String variable) throws Exception {
        write("Jvm.java", PRINT_JVM);

        var result = gosched(dir, "run", "Jvm.java")
                .env(variable, "-XX:+UseParallelGC")
                .run();

        assertThat(result.out()).as(result.err()).startsWith("PS ");
    }

    @Test
    void theUsersClassArchiveWins() throws Exception {
        write("Empty.java", "void main() {}");

        gosched(dir, "run", "Empty.java")
                .env("JAVA_TOOL_OPTIONS", "-XX:ArchiveClassesAtExit=own.jsa")
                .run();

        assertThat(dir.resolve("own.jsa")).isNotEmptyFile();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void sourcesSavedOnWindowsRun(Charset charset) throws Exception {
        Path app = Files.createDirectory(dir.resolve("app"));
        Files.writeString(
                app.resolve("Main.java"),
                "\uFEFFpackage app;\r\nclass Main {\r\nvoid main() { IO.println(Text.E + 0); }\r\n}\r\n",
                charset);
        Files.writeString(
                app.resolve("Text.java"),
                "\uFEFFpackage app;\r\nclass Text { static final char E = 'é'; }\r\n",
                charset);

        assertThat(gosched(dir, "run", "app/Main.java").run().cleanOutput()).containsExactly("233");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    run                          | Missing required parameter
                    run Missing.java             | no such file: Missing.java
                    run folder                   | folder is a directory
                    run notes.txt                | notes.txt is neither a .java nor a .jar file
                    run library.jar              | library.jar is not executable: its manifest has no Main-Class
                    run corrupt.jar              | cannot read corrupt.jar
                    run --procs 0 folder/A.java  | --procs must be at least 1, not 0
                    run --procs -2 folder/A.java | --procs must be at least 1, not -2
                    run --procs x folder/A.java  | '--procs': 'x' is not an int
                    run --prcs 2 folder/A.java   | Unknown option
                    """)
    void badInputIsRefusedInOneLine(String command, String message) throws Exception {
        write("folder/A.java", "void main() {}");
        write("notes.txt", "");
        write("corrupt.jar", "not a zip");
        try (var jar = new JarOutputStream(Files.newOutputStream(dir.resolve("library.jar")))) {
            jar.putNextEntry(new ZipEntry("resource"));
        }

        assertThat(gosched(dir, command.split(" ", -1)).run().refusal())
                .startsWith("gosched: ")
                .contains(message);
    }

    @Test
    void theExtensionMayBeInCapitals() throws Exception {
        write("HELLO.JAVA", "class Hello { void main() { IO.println(1); } }");

        assertThat(gosched(dir, "run", "HELLO.JAVA").run().cleanOutput()).containsExactly("1");
    }

    @Test
    void aFileThatDoesNotCompileGivesTheCompilersMessage() throws Exception {
        write("Broken.java", "void main() {\n    int n = \"text\";\n}\n");

        assertThat(gosched(dir, "run", "Broken.java").run().failure())
                .contains("Broken.java:2", "incompatible types")
                .doesNotContain("Exception");
    }

    private void write(String name, String text) throws IOException {
        Path file = dir.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
