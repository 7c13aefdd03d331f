package dev.gosched.cli;

import java.nio.file.Path;

/** Where things are in the checkout that {@code bin/gosched} belongs to. */
final class Home {
    static final Path ROOT = Path.of(System.getProperty("gosched.home"));
    static final Path RUNTIME_JAR = ROOT.resolve("runtime/target/gosched.jar");
    static final Path BENCH_JAR = ROOT.resolve("bench/target/gosched-bench.jar");
    static final Path SOURCE_COPIES = ROOT.resolve("target/source-copies");

    private Home() {}
}
