package dev.gosched.internal.observe;

import dev.gosched.diag.Stall;
import dev.gosched.internal.text.Frames;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stalls summed by the code that caused them. When it is full, the code that has cost least is forgotten. */
final class Ledger {
    private static final int MAX_ENTRIES = 256;

    // Two stalls match if this many of the program's innermost methods do. Line numbers vary within a loop.
    private static final int IDENTIFYING_FRAMES = 8;

    /** It defines equals and hashCode, since linking the generated ones on a full heap would break every record's. */
    private record Key(Stall.Kind kind, List<String> methods) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && key.kind == kind && key.methods.equals(methods);
        }

        @Override
        public int hashCode() {
            return methods.hashCode();
        }
    }

    /** Guarded by the ledger. */
    static final class Entry {
        private final List<StackTraceElement> stack;
        private long count;
        private long total;
        private long longest;

        private Entry(List<StackTraceElement> stack) {
            // A deep stack is a recursion of few frames, each of which is kept once.
            Map<StackTraceElement, StackTraceElement> distinct = new HashMap<>();
            this.stack = stack.stream()
                    .map(frame -> distinct.computeIfAbsent(frame, same -> same))
                    .toList();
        }
    }

    private final Map<Key, Entry> entries = new HashMap<>();

    synchronized Entry entryFor(boolean preempted, List<StackTraceElement> stack) {
        boolean inProgram = Frames.origin(stack) != null;
        List<String> methods = (inProgram ? Frames.ofProgram(stack) : stack.stream())
                .limit(IDENTIFYING_FRAMES)
                .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                .toList();
        Key key = new Key(preempted ? Stall.Kind.PREEMPTED : Stall.Kind.BLOCKED, methods);
        if (entries.size() == MAX_ENTRIES && !entries.containsKey(key)) {
            entries.values().remove(Collections.min(entries.values(), Comparator.comparingLong(entry -> entry.total)));
        }
        return entries.computeIfAbsent(key, _ -> new Entry(stack));
    }

    /** @param length of the stall so far, of which other code may have been charged a part */
    synchronized void charge(Entry entry, long stalls, long nanos, long length) {
        entry.count += stalls;
        entry.total += nanos;
        entry.longest = Math.max(entry.longest, Math.min(length, entry.total));
    }

    /** The costliest first. */
    synchronized List<Stall> culprits() {
        return entries.entrySet().stream()
                .map(e -> new Stall(
                        e.getKey().kind,
                        e.getValue().count,
                        Duration.ofNanos(e.getValue().total),
                        Duration.ofNanos(e.getValue().longest),
                        e.getValue().stack))
                .sorted(Comparator.comparing(Stall::total).reversed())
                .toList();
    }
}
