package dev.gosched.bench.stress;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What the run needs of the machine's C compiler and C library. */
final class Toolchain {
    private Toolchain() {}

    /** Builds the library behind {@link Probe}, which lasts until this JVM exits. */
    static Path compileProbe() throws IOException, InterruptedException {
        Path source = temporary(".c");
        Path library = temporary(".so");
        try (InputStream in = Objects.requireNonNull(Probe.class.getResourceAsStream("probe.c"))) {
            Files.write(source, in.readAllBytes());
        }
        Path headers = Path.of(System.getProperty("java.home"), "include");
        String owner = "-DOWNER=" + Probe.class.getName().replace('.', '_');
        run("cc", "-shared", "-fPIC", owner, "-I" + headers, "-I" + headers + "/linux", "-o" + library, "" + source);
        return library;
    }

    /** The environment in which glibc overwrites freed memory, and aborts on a damaged heap. */
    static Map<String, String> heapChecks() throws IOException, InterruptedException {
        var environment = new TreeMap<>(Map.of("MALLOC_PERTURB_", "165", "MALLOC_CHECK_", "3"));
        // Since glibc 2.34 the checks are in a library of their own. With no path, a JDK finds the one that matches its
        // glibc.
        String checks = "libc_malloc_debug.so.0";
        if (Path.of(run("cc", "-print-file-name=" + checks)).isAbsolute()) environment.put("LD_PRELOAD", checks);
        return environment;
    }

    private static Path temporary(String suffix) throws IOException {
        Path file = Files.createTempFile("gosched-probe", suffix);
        file.toFile().deleteOnExit();
        return file;
    }

    private static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.waitFor() != 0) throw new IOException(String.join(" ", command) + " failed:\n" + output);
        return output;
    }
}
