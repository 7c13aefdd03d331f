package dev.gosched.internal.observe;

import dev.gosched.diag.Stall;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import java.util.List;

/** What {@link Blame} has found, as text. */
final class BlameText {
    private static final int MAX_CULPRITS = 5;

    private BlameText() {}

    /** A line for each of the worst culprits, after a blank one. */
    static void table(StringBuilder out) {
        List<Stall> culprits = Blame.culprits();
        if (!culprits.isEmpty())
            out.append(Text.format("\n%-9s %8s %11s %11s  %s\n", "STALL", "COUNT", "TOTAL", "LONGEST", "IN"));
        for (Stall culprit : culprits.subList(0, Math.min(culprits.size(), MAX_CULPRITS))) {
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
    static String withStacks() {
        List<Stall> culprits = Blame.culprits();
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
}
