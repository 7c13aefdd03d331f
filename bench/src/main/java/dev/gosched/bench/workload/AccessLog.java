package dev.gosched.bench.workload;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The sequential parts of the log pipeline. Mirrored in programs.go. */
public final class AccessLog {
    public static final int PARSERS = 4;
    public static final int BUFFER = 256;

    private static final int DISTINCT_LINES = 1 << 14;
    private static final String[] LINES =
            IntStream.range(0, DISTINCT_LINES).mapToObj(AccessLog::format).toArray(String[]::new);

    public record Entry(String service, int status, int millis) {}

    private static final class Totals {
        long errors;
        long millis;
    }

    private final Map<String, Totals> byService = new HashMap<>();

    public static String line(int index) {
        return LINES[index % DISTINCT_LINES];
    }

    public static Entry parse(String line) {
        int service = line.indexOf(' ') + 1;
        int path = line.indexOf(' ', service) + 1;
        int status = line.indexOf(' ', path) + 1;
        int millis = line.indexOf(' ', status) + 1;
        return new Entry(
                line.substring(service, path - 1),
                Integer.parseInt(line, status, millis - 1, 10),
                Integer.parseInt(line, millis, line.length(), 10));
    }

    public void add(Entry entry) {
        Totals totals = byService.computeIfAbsent(entry.service(), _ -> new Totals());
        totals.errors += entry.status() >= 500 ? 1 : 0;
        totals.millis += entry.millis();
    }

    /** Checks the totals against those of the run's lines, worked out without parsing. */
    public void check(Run run) {
        long errors = 0;
        long millis = 0;
        for (int i = 0; i < run.n(); i++) {
            errors += status(i % DISTINCT_LINES) >= 500 ? 1 : 0;
            millis += millis(i % DISTINCT_LINES);
        }
        run.check(
                errors,
                byService.values().stream().mapToLong(totals -> totals.errors).sum());
        run.check(
                millis,
                byService.values().stream().mapToLong(totals -> totals.millis).sum());
    }

    private static String format(int i) {
        return "2025-01-01T00:00:00Z service-" + i % 32 + " /items/" + i + " " + status(i) + " " + millis(i);
    }

    private static int status(int i) {
        return i % 50 == 0 ? 503 : 200;
    }

    private static int millis(int i) {
        return Payload.scatter(i, 1_000);
    }
}
