package dev.gosched.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The program records and sends the trace, and this process writes the file, so the program needs no access to it. */
@Command(name = "trace", description = "Records what the scheduler of a running program does, as a page or as JSON.")
final class TraceCommand extends WatchCommand {
    private static final int MAX_EVENTS = 10_000_000;

    @Option(
            names = {"-s", "--seconds"},
            paramLabel = "N",
            description = "How long to record. Default: 5.")
    double seconds = 5;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "A .html or .json file, which is replaced. Default: trace.html.")
    Path output = Path.of("trace.html");

    @Option(
            names = "--events",
            paramLabel = "N",
            description = "How many of the newest events to keep. Default: a million, or fewer in a small heap.")
    @Nullable
    Integer events;

    @Override
    void check() {
        if (!(seconds >= 0.01 && seconds <= 3600)) throw refusal("--seconds must be from 0.01 to 3600");
        if (events != null && (events < 1 || events > MAX_EVENTS)) {
            throw refusal("--events must be from 1 to " + MAX_EVENTS);
        }
        if (!endsIn("html?|json")) throw refusal("--output must be a .html or .json file, not \"" + output + "\"");
        Path directory = output.toAbsolutePath().resolveSibling(".");
        if (Files.isDirectory(output) || !Files.isWritable(directory)) throw refusal("cannot write " + output);
    }

    private boolean endsIn(String extensions) {
        return output.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(" + extensions + ")");
    }

    private ParameterException refusal(String why) {
        return new ParameterException(spec.commandLine(), why);
    }

    @Override
    void watch(Target target) throws Target.Unanswered, IOException {
        target.ask("record " + (events == null ? 0 : events));
        target.letRun(Duration.ofMillis(Math.round(seconds * 1000)));
        String dropped = target.ask("stop").strip();

        // An earlier trace of that name stays until the new one is complete.
        Path partial = Files.createTempFile(output.toAbsolutePath().getParent(), ".gosched", ".part");
        partial.toFile().deleteOnExit();
        try (var out = new PrintWriter(partial.toFile(), UTF_8)) {
            target.ask(
                    endsIn("json") ? "trace json" : "trace",
                    line -> out.append(line).append('\n'));
            if (out.checkError()) throw new IOException("cannot write " + output);
        }
        Files.move(partial, output, StandardCopyOption.ATOMIC_MOVE);
        System.out.println("wrote " + output + (dropped.isEmpty() ? "" : ": " + dropped + "; --events N keeps more"));
    }
}
