package dev.gosched.internal.observe.warn;

import dev.gosched.internal.group.Groups;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.scope.Wrapper;
import dev.gosched.internal.text.Frames;
import dev.gosched.internal.text.Text;
import java.time.Duration;

/** How a warning names a goroutine. */
final class Suspects {
    private Suspects() {}

    /** A line that says what the goroutine has done and for how long, and then its stack. */
    static String describe(Goroutine g, String deed, long nanos, int others) {
        Fiber fiber = Fiber.of(g);
        StringBuilder out = new StringBuilder("goroutine ").append(g.id());
        String name = fiber == null ? "" : fiber.thread().getName();
        if (!name.isEmpty()) out.append(' ').append(Text.quoted(name));
        if (g.group() != Groups.DEFAULT)
            out.append(" of the CPU group ").append(Text.quoted(g.group().name()));
        out.append(' ').append(deed).append(' ').append(Text.of(Duration.ofNanos(nanos)));
        if (others > 0) out.append(", like at least ").append(Text.count(others, "other"));
        out.append(" (-Dgosched.warnAfter sets the threshold)\n");

        StackTraceElement[] stack =
                fiber == null ? new StackTraceElement[0] : fiber.thread().getStackTrace();
        Frames.print(Frames.trimmed(stack), out);
        if (stack.length == 0) {
            Class<?> origin = g.origin();
            out.append("\tnot started");
            if (origin != null) out.append(": code of ").append(Text.printable(Wrapper.sourceName(origin)));
            out.append('\n');
        }
        return out.toString();
    }
}
