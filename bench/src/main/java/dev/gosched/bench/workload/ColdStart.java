package dev.gosched.bench.workload;

import dev.gosched.Chan;
import dev.gosched.Go;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.SynchronousQueue;
import java.util.stream.Stream;

/** New processes: the time to a task's first output, and the work done in the first 100 ms. */
public final class ColdStart {
    private static final String GREETING = "started";
    private static final long EARLY_NANOS = 100_000_000;
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final List<String> GOSCHED_FLAGS =
            List.of("--add-opens=java.base/java.lang=ALL-UNNAMED", "-XX:+UseG1GC");

    private record Launch(double firstOutputMillis, List<String> laterLines) {}

    private ColdStart() {}

    public static final class OnGosched {
        public void coldStart(Run run) throws Exception {
            compareWithPlain(run, GOSCHED_FLAGS, OnGosched.class);
        }

        /** {@code bin/gosched run} against {@code java} on the same source file. */
        public void launcher(Run run) throws Exception {
            Path directory = Files.createTempDirectory("gosched-bench");
            Path source = directory.resolve("Hello.java");
            try {
                Files.writeString(
                        source, "void main() { dev.gosched.Go.run(() -> IO.println(\"" + GREETING + "\")); }");
                Path script = Path.of(System.getProperty("gosched.home", "."), "bin", "gosched");
                Launch plain = launch(run, java(GOSCHED_FLAGS, source.toString()));
                report(run, launch(run, List.of(script.toString(), "run", source.toString())), plain);
            } finally {
                Files.deleteIfExists(source);
                Files.delete(directory);
            }
        }

        public static void main(String[] args) {
            long end = System.nanoTime() + EARLY_NANOS;
            Go.run(() -> {
                System.out.println(GREETING);
                Chan<Boolean> ping = Chan.unbuffered();
                Chan<Boolean> pong = Chan.unbuffered();
                Go.go(() -> {
                    while (true) {
                        pong.send(ping.receive());
                    }
                });
                long hops = 0;
                for (; System.nanoTime() - end < 0; hops += 2) {
                    ping.send(true);
                    pong.receive();
                }
                System.out.println(hops);
            });
        }
    }

    public static final class OnJdk {
        public void coldStart(Run run) throws Exception {
            compareWithPlain(run, List.of(), OnJdk.class);
        }

        public static void main(String[] args) throws InterruptedException {
            long end = System.nanoTime() + EARLY_NANOS;
            Work main = () -> {
                System.out.println(GREETING);
                var ping = new SynchronousQueue<Boolean>();
                var pong = new SynchronousQueue<Boolean>();
                Work echo = () -> {
                    while (true) {
                        pong.put(ping.take());
                    }
                };
                Thread.startVirtualThread(echo.unchecked());
                long hops = 0;
                for (; System.nanoTime() - end < 0; hops += 2) {
                    ping.put(true);
                    pong.take();
                }
                System.out.println(hops);
            };
            Thread.startVirtualThread(main.unchecked()).join();
        }
    }

    /** A JVM with no flags that starts no scheduler. */
    public static final class Plain {
        private Plain() {}

        public static void main(String[] args) {
            System.out.println(GREETING);
        }
    }

    private static void compareWithPlain(Run run, List<String> flags, Class<?> main) throws Exception {
        Launch plain = launch(run, java(List.of(), Plain.class.getName()));
        Launch launch = launch(run, java(flags, main.getName()));
        report(run, launch, plain);
        run.report(Metric.EARLY_HOPS, Double.parseDouble(launch.laterLines().getFirst()));
    }

    private static void report(Run run, Launch launch, Launch plain) {
        run.report(Metric.FIRST_OUTPUT, launch.firstOutputMillis());
        run.report(Metric.ADDED_TO_JAVA, launch.firstOutputMillis() - plain.firstOutputMillis());
    }

    /** A source file gets the runtime alone on its class path, as a user's would. */
    private static List<String> java(List<String> flags, String main) throws URISyntaxException {
        String classPath = locationOf(Go.class);
        if (!main.endsWith(".java")) {
            classPath += File.pathSeparator + locationOf(ColdStart.class);
        }
        return Stream.of(List.of(JAVA), flags, List.of("-cp", classPath, main))
                .flatMap(List::stream)
                .toList();
    }

    private static String locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    private static Launch launch(Run run, List<String> command) throws IOException, InterruptedException {
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        long start = System.nanoTime();
        Process process = builder.start();
        try (var output = process.inputReader()) {
            String first = output.readLine();
            double millis = (System.nanoTime() - start) / 1e6;
            List<String> later = output.readAllLines();
            run.check(0, process.waitFor());
            run.check(1, GREETING.equals(first) ? 1 : 0);
            return new Launch(millis, later);
        }
    }
}
