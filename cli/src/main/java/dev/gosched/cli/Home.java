package dev.gosched.cli;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where things are in the checkout, or the unpacked distribution, that {@code bin/gosched} belongs to. */
final class Home {
    static final Path ROOT = Path.of(System.getProperty("gosched.home"));
    static final boolean IS_CHECKOUT = Files.isRegularFile(ROOT.resolve("pom.xml"));
    static final Path RUNTIME_JAR = ROOT.resolve(IS_CHECKOUT ? "runtime/target/gosched.jar" : "lib/gosched.jar");
    static final Path BENCH_JAR = ROOT.resolve("bench/target/gosched-bench.jar");
    static final Path SOURCE_COPIES = (IS_CHECKOUT ? ROOT.resolve("target") : usersCache()).resolve("source-copies");

    private Home() {}

    /** A distribution may be read-only, or shared between users. */
    private static Path usersCache() {
        String chosen = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        return chosen.isEmpty()
                ? Path.of(System.getProperty("user.home"), ".cache", "gosched")
                : Path.of(chosen, "gosched");
    }
}
