package dev.gosched.bench.stress;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Starts the JVMs that carry the load, with this one's flags, and relays what they print. */
final class Jvms {
    final Map<String, String> heapChecks = Toolchain.heapChecks();

    private final Options options;
    private final List<String> arguments;
    private final Path probe;
    private final PrintWriter out;

    /** @param arguments the command line from which the options came */
    Jvms(Options options, List<String> arguments, Path probe, PrintWriter out)
            throws IOException, InterruptedException {
        this.options = options;
        this.arguments = arguments;
        this.probe = probe;
        this.out = out;
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
    }

    /** @throws AssertionError if the JVM fails, crashes, or hangs so badly that its own watchdog is silent */
    void run(Setup setup, long seed) throws IOException, InterruptedException {
        String name = setup.name().toLowerCase(Locale.ROOT);
        var builder = new ProcessBuilder(command(setup, seed)).redirectErrorStream(true);
        builder.environment().putAll(heapChecks);
        Process jvm = builder.start();
        try {
            var hasSpoken = new AtomicBoolean();
            Thread relay = Thread.ofPlatform()
                    .daemon()
                    .start(() -> jvm.inputReader().lines().forEach(line -> {
                        hasSpoken.set(true);
                        out.printf("%-8s%s%n", name, line);
                    }));
            Duration longestSilence =
                    options.patience.multipliedBy(3).plus(options.roundLength).plus(Load.REPORT_PERIOD);
            while (!jvm.waitFor(longestSilence)) {
                if (!hasSpoken.getAndSet(false)) throw new AssertionError("the JVM of setup " + name + " hangs");
            }
            relay.join();
            if (jvm.exitValue() != 0)
                throw new AssertionError("the JVM of setup " + name + " ended with status " + jvm.exitValue());
        } finally {
            jvm.toHandle().destroyForcibly(); // Unlike the process's own method, this lets the relay read to the end.
        }
    }

    private List<String> command(Setup setup, long seed) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-ea",
                "-XX:+EnableDynamicAgentLoading",
                "--enable-native-access=ALL-UNNAMED",
                "-Dgosched.slice=" + options.slice.toNanos() + "ns",
                "-Dgosched.idleTimeout=" + options.roundLength.toNanos() + "ns", // so that Ms come and go
                "-Dgosched.shuffle=" + !options.inOrder));
        if (options.procs != null) command.add("-Dgosched.procs=" + options.procs);
        if (setup == Setup.AGENT) command.add("-javaagent:" + options.jar);
        // Freezing a hog takes JVMTI too. Without it, the probe is sure to be the first that asks.
        if (setup == Setup.LATE && seed % 2 == 0) command.add("-Dgosched.preempt=detach");
        command.addAll(List.of("-cp", options.jar + File.pathSeparator + System.getProperty("java.class.path")));
        command.addAll(List.of(Load.class.getName(), setup.name(), Long.toString(seed), probe.toString()));
        command.addAll(arguments);
        return command;
    }
}
