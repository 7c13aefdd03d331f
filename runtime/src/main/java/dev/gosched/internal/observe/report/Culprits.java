package dev.gosched.internal.observe.report;

import dev.gosched.diag.Stall;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Json;
import dev.gosched.internal.text.Text;
import java.util.List;

/** What blame has found, the costliest first. */
public record Culprits(List<Stall> culprits) implements Report {
    /** A line for each, after a blank one. */
    void table(StringBuilder out) {
        if (!culprits.isEmpty())
            out.append(Text.format("\n%-9s %8s %11s %11s  %s\n", "STALL", "COUNT", "TOTAL", "LONGEST", "IN"));
        for (Stall culprit : culprits) {
            out.append(Text.format(
                    "%-9s %,8d %11s %11s  %s\n",
                    Text.of(culprit.kind()),
                    culprit.count(),
                    Text.of(culprit.total()),
                    Text.of(culprit.longest()),
                    place(culprit)));
        }
    }

    private static String place(Stall culprit) {
        if (culprit.stack().isEmpty()) return "(over before a stack was taken)";
        return Frames.describe(Frames.ofProgram(culprit.stack())
                .findFirst()
                .orElse(culprit.stack().getFirst()));
    }

    /** Every culprit, with its stack. */
    @Override
    public String text() {
        if (culprits.isEmpty()) return "no goroutine has been preempted or has blocked its M\n";
        StringBuilder out = new StringBuilder();
        for (Stall culprit : culprits) {
            out.append(Text.format(
                    "%s%s %s, %s in all, at most %s:\n",
                    out.isEmpty() ? "" : "\n",
                    Text.of(culprit.kind()),
                    Text.count(culprit.count(), "time"),
                    Text.of(culprit.total()),
                    Text.of(culprit.longest())));
            if (culprit.stack().isEmpty())
                out.append('\t').append(place(culprit)).append('\n');
            Frames.print(culprit.stack(), out);
        }
        return out.toString();
    }

    @Override
    public Object json() {
        // spotless:off
        return culprits.stream().map(culprit -> Json.object(
                "kind", Text.of(culprit.kind()),
                "count", culprit.count(),
                "totalNanos", culprit.total().toNanos(),
                "longestNanos", culprit.longest().toNanos(),
                "stack", culprit.stack().stream().map(Frames::describe)));
        // spotless:on
    }
}
