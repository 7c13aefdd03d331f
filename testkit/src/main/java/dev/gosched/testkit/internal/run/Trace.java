package dev.gosched.testkit.internal.run;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last steps of a trial, for its report, and a hash of all of them, by which a replay is checked. */
final class Trace {
    private static final int KEPT = 30;

    private record Event(
            long time, Actor actor, String verb, @Nullable Site site) {
        List<String> cells() {
            String seconds = BigDecimal.valueOf(time, 9).stripTrailingZeros().toPlainString();
            String operation = site == null ? verb : (verb + " " + site.operation()).strip();
            return List.of(seconds + " s", actor.toString(), operation, site == null ? "" : site.location());
        }
    }

    private final Event[] events = new Event[KEPT];
    private long eventCount;
    private long steps;
    private long fingerprint;

    long steps() {
        return steps;
    }

    long fingerprint() {
        return fingerprint;
    }

    void beforeStep(Actor actor, long time) {
        steps++;
        Site site = actor.site;
        fingerprint = (fingerprint * 31 + actor.number) * 1_000_003 + (site == null ? 0 : site.fingerprint()) + time;
        if (actor.blocked) add(time, actor, "wakes", null);
        else if (actor.siteIsNew) add(time, actor, "", site);
        actor.siteIsNew = false;
    }

    void afterStep(Actor actor, long time) {
        if (actor.ended) add(time, actor, "ends", null);
        else if (actor.blocked && actor.siteIsNew) add(time, actor, "blocks in", actor.site);
        else if (actor.blocked) add(time, actor, "blocks", null);
    }

    void heldBack(Actor actor, long time) {
        add(time, actor, "blocks in", actor.site);
    }

    private void add(long time, Actor actor, String verb, @Nullable Site site) {
        events[(int) (eventCount++ % KEPT)] = new Event(time, actor, verb, site);
    }

    /** A table with a blank line before it, or nothing if nothing has happened. */
    String describe() {
        if (eventCount == 0) return "";
        List<List<String>> rows = new ArrayList<>();
        for (long i = Math.max(0, eventCount - KEPT); i < eventCount; i++) rows.add(events[(int) (i % KEPT)].cells());
        String format = "\n  %" + width(rows, 0) + "s  %-" + width(rows, 1) + "s  %-" + width(rows, 2) + "s  %s";
        StringBuilder text = new StringBuilder("\n\nLast steps:");
        for (List<String> row : rows)
            text.append(format.formatted(row.toArray()).stripTrailing());
        return text.toString();
    }

    private static int width(List<List<String>> rows, int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
