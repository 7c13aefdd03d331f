package dev.gosched.internal.observe.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gosched.internal.observe.trace.Step.G;
import dev.gosched.internal.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** Writes one page that holds the viewer and the trace. docs/tracing.md has the format, and model.js reads it. */
final class PageWriter {
    private static final List<String> SCRIPTS = List.of(
            "model.js",
            "times.js",
            "lanes.js",
            "words.js",
            "dom.js",
            "table.js",
            "summary.js",
            "painter.js",
            "timeline.js",
            "replay.js",
            "life.js",
            "main.js");
    private static final int DEFLATE_BATCH = 1 << 16;
    private static final int MAX_STEP_BYTES = 80;

    private final Map<String, Integer> texts = new LinkedHashMap<>();
    private final ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    private final byte[] batch = new byte[DEFLATE_BATCH + MAX_STEP_BYTES];
    private final DeflaterOutputStream numbers;
    private int batched;
    private long lastTime;
    private int steps;

    private PageWriter(Deflater deflater) {
        this.numbers = new DeflaterOutputStream(deflated, deflater, DEFLATE_BATCH);
    }

    static void write(Recording recording, Writer out) throws IOException {
        String style = resource("page.css") + resource("summary.css") + resource("replay.css");
        StringBuilder script = new StringBuilder("\"use strict\";\n");
        for (String name : SCRIPTS) script.append(resource(name));
        String data;
        try (Deflater deflater = new Deflater(Deflater.BEST_SPEED)) {
            data = new PageWriter(deflater).encode(recording);
        }
        Map<String, String> parts = Map.of(
                "policy", "default-src 'none'; script-src " + hash(script.toString()) + "; style-src " + hash(style),
                "style", "<style>" + style + "</style>",
                "data", "<script id=\"data\" type=\"application/json\">" + data + "</script>",
                "script", "<script>" + script + "</script>");

        // Only the template is searched, so no name can pass for a placeholder.
        String template = resource("page.html");
        Matcher placeholder =
                Pattern.compile("<!-- \\{(\\w+)} -->|\\{(policy)}").matcher(template);
        int copied = 0;
        while (placeholder.find()) {
            out.append(template, copied, placeholder.start());
            out.write(Objects.requireNonNull(parts.get(placeholder.group(placeholder.group(1) != null ? 1 : 2))));
            copied = placeholder.end();
        }
        out.append(template, copied, template.length());
    }

    private String encode(Recording recording) throws IOException {
        Interpreter interpreter = new Interpreter(recording);
        for (G g : interpreter.goroutines()) put(g.id, indexOf(g.name), indexOf(g.origin), indexOf(g.group));
        interpreter.run(this::add);
        numbers.write(batch, 0, batched);
        numbers.finish();
        Map<Object, Object> data = new LinkedHashMap<>();
        data.put("program", programName());
        data.put("procs", recording.snapshot().procs());
        data.put("duration", recording.duration());
        data.put("events", recording.kept());
        data.put("dropped", recording.dropped());
        data.put("goroutines", interpreter.goroutines().size());
        data.put("steps", steps);
        data.put("opening", interpreter.openingSteps());
        data.put("texts", texts.keySet().stream());
        data.put("numbers", Base64.getEncoder().encodeToString(deflated.toByteArray()));
        StringBuilder json = new StringBuilder();
        Json.write(data, json);
        return json.toString();
    }

    @SuppressWarnings("EnumOrdinal")
    private void add(Step step) {
        G g = step.g();
        put(
                step.time() - lastTime,
                step.kind().ordinal(),
                g == null ? 0 : g.index + 1,
                step.p() + 1,
                step.m() + 1,
                indexOf(step.why()),
                step.kind() == Step.Kind.STEAL ? step.victim() : indexOf(step.waker()));
        lastTime = step.time();
        steps++;
    }

    private int indexOf(String text) {
        return texts.computeIfAbsent(text, _ -> texts.size());
    }

    /** Seven bits a byte, lowest first. */
    private void put(long... values) {
        for (long value : values) {
            for (; value >= 0x80; value >>>= 7) batch[batched++] = (byte) (value | 0x80);
            batch[batched++] = (byte) value;
        }
        if (batched < DEFLATE_BATCH) return;
        try {
            numbers.write(batch, 0, batched);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        batched = 0;
    }

    /** The main class, jar or source file. Its arguments stay out of the page, since they may be secret. */
    private static String programName() {
        String command = System.getProperty("sun.java.command", "")
                .replaceFirst("^(jdk\\.compiler/|dev\\.gosched\\.agent\\.)\\S+ ", "");
        Matcher file =
                Pattern.compile("^(?:/.*?)??([^/]*?\\.(?:java|jar))(?: |$)").matcher(command);
        return file.find() ? file.group(1) : command.replaceFirst(" .*", "");
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(PageWriter.class.getResourceAsStream(name), name)) {
            // A browser hashes the text with its line ends made plain.
            return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
        }
    }

    private static String hash(String source) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(source.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
