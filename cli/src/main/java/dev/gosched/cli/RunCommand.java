package dev.gosched.cli;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Runs a source file or an executable jar on gosched.",
        footer = {
            "",
            "The collector is G1 unless you choose another. JAVA_OPTS adds JVM options, and",
            "CLASSPATH adds libraries for a source file."
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RunCommand implements Callable<Integer> {
    private static final String TAKEOVER = "dev.gosched.agent.Takeover";

    @Spec
    CommandSpec spec;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help message and exit.")
    boolean help;

    @Option(
            names = "--procs",
            paramLabel = "N",
            description = "How many goroutines may run at once. Default: the number of CPUs.")
    @Nullable
    Integer procs;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Records what the scheduler does: FILE.html is a page to open, FILE.json is for Perfetto.")
    @Nullable
    Path trace;

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for the JVM, such as -J-Xmx4g.")
    List<String> jvmOptions = new ArrayList<>();

    @Parameters(index = "0", paramLabel = "FILE.java|APP.jar", description = "The program.")
    Path program;

    @Parameters(index = "1..*", paramLabel = "ARG", description = "Passed to the program as they are.")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        var jvm = new Jvm();
        jvmOptions.forEach(jvm::add);
        if (procs != null) {
            if (procs < 1) {
                throw refusal("--procs must be at least 1, not " + procs);
            }
            jvm.add("-Dgosched.procs=" + procs);
        }
        if (trace != null) {
            jvm.add("-Dgosched.trace=" + writableTrace(trace));
        }
        addProgram(jvm);
        jvm.handOff(arguments.size());
        return ExitCode.OK;
    }

    private void addProgram(Jvm jvm) {
        if (Files.isDirectory(program)) {
            throw refusal(program + " is a directory; name a .java or .jar file");
        }
        if (!Files.exists(program)) {
            throw refusal("no such file: " + program);
        }
        // Absolute, so that java takes no name for an option or an @file.
        Path file = program.toAbsolutePath();
        String name = file.toString().toLowerCase(Locale.ROOT);
        try {
            if (name.endsWith(".java")) {
                String cache = System.getProperty("gosched.sourceCache");
                if (cache != null) jvm.add("-XX:SharedArchiveFile=" + cache, "-Xlog:cds*=off,aot*=off");
                jvm.add(
                        "-cp",
                        classPath(),
                        TAKEOVER,
                        ByteOrderMarks.removedFrom(file).toString());
            } else if (name.endsWith(".jar")) {
                requireMainClass();
                if (bringsGosched(file)) jvm.add("-javaagent:" + Home.RUNTIME_JAR, "-jar");
                else jvm.add("-cp", file + File.pathSeparator + Home.RUNTIME_JAR, TAKEOVER);
                jvm.add(file.toString());
            } else {
                throw refusal(program + " is neither a .java nor a .jar file");
            }
        } catch (IOException e) {
            throw refusal("cannot read " + program + ": " + e);
        }
    }

    /** The runtime checks this too, but a JVM whose agent fails says much more than one line. */
    private Path writableTrace(Path file) {
        if (!file.toString().matches("(?is).*\\.(html?|json)")) {
            throw refusal("--trace needs a .html or .json file, not " + file);
        }
        try {
            new FileOutputStream(file.toFile(), true).close();
        } catch (IOException e) {
            throw refusal("cannot write the trace: " + e.getMessage());
        }
        return file.toAbsolutePath();
    }

    private static String classPath() {
        String users = System.getenv().getOrDefault("CLASSPATH", "");
        return users.isEmpty() ? Home.RUNTIME_JAR.toString() : Home.RUNTIME_JAR + File.pathSeparator + users;
    }

    /** Such a copy comes first on the class path, and the agent is the one entry point that every release has. */
    private static boolean bringsGosched(Path jar) throws IOException {
        try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            return loader.findResource("dev/gosched/Go.class") != null;
        }
    }

    private void requireMainClass() throws IOException {
        try (var jar = new JarFile(program.toFile(), false)) {
            Manifest manifest = jar.getManifest();
            if (manifest == null || !manifest.getMainAttributes().containsKey(Attributes.Name.MAIN_CLASS)) {
                throw refusal(program + " is not executable: its manifest has no Main-Class");
            }
        }
    }

    private ParameterException refusal(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
