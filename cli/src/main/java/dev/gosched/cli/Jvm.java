package dev.gosched.cli;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The command line of a JVM set up for gosched, which {@code bin/gosched} execs once this JVM has ended. */
final class Jvm {
    private static final List<String> FLAGS = List.of(
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            // Go's collection every two idle minutes. Other collectors ignore both.
            "-XX:G1PeriodicGCInterval=120000",
            "-XX:+G1PeriodicGCInvokesConcurrent");

    // G1 even in a small container. Unlike UseG1GC, this gives way to a collector chosen anywhere else. JDK 26 would
    // warn
    // that the flag is deprecated.
    private static final List<String> PREFER_G1 =
            List.of("-XX:-PrintWarnings", "-XX:+AlwaysActAsServerClassMachine", "-XX:+PrintWarnings");
    private static final int FIRST_JDK_THAT_PREFERS_G1 = 27;

    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");
    private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|\\S)++");

    private final List<String> command = new ArrayList<>();

    /** Later options win, so JAVA_OPTS overrides our flags and whatever is added overrides both. */
    Jvm() {
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        if (Runtime.version().feature() < FIRST_JDK_THAT_PREFERS_G1) command.addAll(PREFER_G1);
        Matcher words = WORD.matcher(System.getenv().getOrDefault("JAVA_OPTS", ""));
        while (words.find()) {
            command.add(QUOTED.matcher(words.group()).replaceAll("$1$2"));
        }
    }

    Jvm add(String... arguments) {
        command.addAll(List.of(arguments));
        return this;
    }

    /**
     * Hands the command to the shell, which appends the last {@code ownArguments} of its own arguments. Those never
     * pass through this JVM's character decoding, so the program gets them byte for byte.
     */
    void handOff(int ownArguments) throws IOException {
        var script = new StringBuilder("shift $(($# - " + ownArguments + ")); exec");
        for (String word : command) {
            script.append(" '").append(word.replace("'", "'\\''")).append('\'');
        }
        script.append(" \"$@\"");
        Charset shellCharset = Charset.forName(System.getProperty("native.encoding"));
        Files.write(
                Path.of(System.getProperty("gosched.handoff")),
                script.toString().getBytes(shellCharset));
    }
}
