package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gosched.internal.jvm.release.Release;
import dev.gosched.unchanged.AwaitsNetpoller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jacoco.agent.rt.RT;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways of starting an unchanged program on gosched. What it can then rely on is in {@code dev.gosched.unchanged}. */
class AgentTest {
    private static final String AGENT = "-javaagent:" + Home.RUNTIME_JAR;
    private static final String APP = "dev/gosched/cli/PlainApp";
    private static final String TOO_FEW_MODULES = "--limit-modules=java.instrument";
    private static final String WARN = "-Dgosched.ifUnsupported=warn";

    @TempDir
    Path dir;

    @BeforeEach
    void packageTheApp() throws IOException {
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, PlainApp.class.getName());
        try (var jar = new JarOutputStream(Files.newOutputStream(dir.resolve("app.jar")), manifest);
                var code = PlainApp.class.getResourceAsStream("PlainApp.class")) {
            jar.putNextEntry(new JarEntry(APP + ".class"));
            code.transferTo(jar);
        }
    }

    @Test
    void theLauncherRunsAJarOnGosched() throws Exception {
        assertRanOnGosched(Child.gosched(dir, "run", "app.jar").run());
    }

    @Test
    void plainVirtualThreadsOfASourceFileRunOnGosched() throws Exception {
        Path source = Home.ROOT.resolve("cli/src/test/java/" + APP + ".java");
        assertRanOnGosched(Child.gosched(dir, "run", source.toString()).run());
    }

    @Test
    void theAgentMayBeGivenTwice() throws Exception {
        assertRanOnGosched(app(AGENT, AGENT));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Dgosched.sysmon=false", "-XX:+UseSerialGC", "-Dgosched.procs=1"})
    void socketsWorkWithOtherSettings(String option) throws Exception {
        assertRanOnGosched(app(AGENT, option, "-Dgosched.warnings=false"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theNetpollerServesInEachOfTheJdksPollerModes(int mode) throws Exception {
        assumeTrue(mode < 3 || Runtime.version().feature() >= 27, "this JDK has no pollers for each carrier");
        String classPath = System.getProperty("java.class.path");
        var java = new Child(
                dir, Child.JAVA, AGENT, "-Djdk.pollerMode=" + mode, "-cp", classPath, AwaitsNetpoller.class.getName());

        assertThat(java.run().cleanOutput()).containsExactly("served");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void jacocoWorksOnEitherSide(boolean first) throws Exception {
        var jar = RT.class.getProtectionDomain().getCodeSource().getLocation();
        String jacoco = "-javaagent:" + Path.of(jar.toURI());

        assertRanOnGosched(first ? app(jacoco, AGENT) : app(AGENT, jacoco));
        assertThat(Files.readString(dir.resolve("jacoco.exec"), ISO_8859_1)).contains(APP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "park"})
    void aStructuredScopeInheritsJoinsAndCancels(String way) throws Exception {
        Files.writeString(dir.resolve("Scopes.java"), """
                static final ScopedValue<String> USER = ScopedValue.newInstance();

                void main() throws Exception {
                    Thread.startVirtualThread(() -> ScopedValue.where(USER, "inherited").run(this::scopes)).join();
                }

                void scopes() {
                    try (var scope = StructuredTaskScope.open()) {
                        var task = scope.fork(() -> { Thread.sleep(1); return USER.get() + Thread.currentThread(); });
                        scope.join();
                        IO.println(task.get());
                        failing();
                    } catch (Exception e) { // its type differs between previews
                        IO.println(e.getCause().getMessage());
                    }
                }

                void failing() throws Exception {
                    var started = new CountDownLatch(1);
                    try (var scope = StructuredTaskScope.open()) {
                        scope.fork(() -> {
                            started.countDown();
                            try { Thread.sleep(Duration.ofDays(1)); } finally { IO.println("cancelled"); }
                            return null;
                        });
                        scope.fork(() -> { started.await(); throw new IOException("failed"); });
                        scope.join();
                    }
                }
                """);

        var result =
                new Child(dir, Child.JAVA, AGENT, "-Dgosched.switch=" + way, "--enable-preview", "Scopes.java").run();

        assertThat(result.out())
                .as(result.err())
                .matches("inheritedVirtualThread.*@gosched-M\\d+\ncancelled\nfailed\n");
    }

    @Test
    void aDumpFindsACycleOfMonitorsAmongPlainVirtualThreads() throws Exception {
        assertThat(plainProgram("deadlock").out()).contains("lock cycle");
    }

    @Test
    void anUnparkFromANearlyFullStackWakesItsThread() throws Exception {
        assertThat(plainProgram("unpark").cleanOutput()).containsExactly("survived");
    }

    @Test
    void anOptionOfTheAgentIsRefusedInOneLine() throws Exception {
        assertThat(app(AGENT + "=procs=4").refusal()).contains("procs=4", "-Dgosched.procs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gosched.switch", "gosched.slice", "gosched.procs", "gosched.ifUnsupported"})
    void aBadSettingIsRefusedInOneLine(String name) throws Exception {
        assertThat(app(AGENT, "-D" + name + "=wrong").refusal()).contains(name, "wrong");
    }

    /** A JVM that waited for the agent to return would take a minute. */
    @Test
    @Timeout(50)
    void aRuntimeThatLacksAModuleIsRefusedInOneLine() throws Exception {
        assertThat(app(AGENT, TOO_FEW_MODULES).refusal()).contains("java.management");
    }

    @ParameterizedTest
    @ValueSource(strings = {TOO_FEW_MODULES, "-XX:-VMContinuations"})
    void anUnsupportedRuntimeMayKeepItsOwnScheduler(String cause) throws Exception {
        var result = app(AGENT, "-XX:+UnlockExperimentalVMOptions", cause, WARN);

        assertThat(result.err()).startsWith("gosched").hasLineCount(1);
        assertThat(result.out()).startsWith("100 bytes on Virtual").doesNotContain("gosched");
        assertThat(result.status()).isZero();
    }

    @Test
    void aBadSettingIsRefusedEvenWhereAnUnsupportedRuntimeWouldNotBe() throws Exception {
        assertThat(app(AGENT, WARN, "-Dgosched.procs=wrong").refusal()).contains("gosched.procs");
    }

    @Test
    void anotherJdkIsRefusedInOneLineOrLeftAlone() throws Exception {
        List<Path> others;
        try (var neighbours = Files.list(Child.JDK.getParent())) {
            others = neighbours.filter(AgentTest::isUnsupported).toList();
        }
        assumeFalse(others.isEmpty(), "no unsupported JDK is installed beside this one");
        Path java = others.getFirst().resolve("bin/java");

        assertThat(new Child(dir, java, AGENT, "-jar", "app.jar").run().refusal())
                .startsWith("gosched")
                .contains(Release.SUPPORTED);
        var warned = new Child(dir, java, AGENT, WARN, "-version").run();
        assertThat(warned.err()).contains(Release.SUPPORTED, "Runtime Environment");
        assertThat(warned.status()).isZero();
    }

    private static boolean isUnsupported(Path home) {
        try {
            String release = Files.readString(home.resolve("release"));
            return Files.isExecutable(home.resolve("bin/java"))
                    && IntStream.rangeClosed(Release.OLDEST, Release.NEWEST)
                            .noneMatch(supported -> release.contains("JAVA_VERSION=\"" + supported));
        } catch (IOException notAJdk) {
            return false;
        }
    }

    private Child.Result plainProgram(String program) throws Exception {
        String classes = Home.ROOT.resolve("cli/target/test-classes").toString();
        return new Child(dir, Child.JAVA, AGENT, "-Xss256k", "-cp", classes, PlainPrograms.class.getName(), program)
                .run();
    }

    private Child.Result app(String... options) throws Exception {
        var arguments = Stream.concat(Stream.of(options), Stream.of("-jar", "app.jar"));
        return new Child(dir, Child.JAVA, arguments.toArray(String[]::new)).run();
    }

    private static void assertRanOnGosched(Child.Result result) {
        assertThat(result.cleanOutput()).singleElement().asString().matches("100 bytes on Virtual.*@gosched-M\\d+");
    }
}
