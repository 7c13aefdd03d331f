package dev.gosched.internal.observe.trace;

import dev.gosched.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ObjIntConsumer;

/** The events of every buffer, over the stretch of time for which none is missing. */
public final class Recording {
    /** What is still to be read of a chunk. The rank keeps one writer's events in order when their times are equal. */
    private static final class Cursor implements Comparable<Cursor> {
        final Chunk chunk;
        final int rank;
        final int end;
        int index;

        Cursor(Chunk chunk, int rank, int index, int end) {
            this.chunk = chunk;
            this.rank = rank;
            this.index = index;
            this.end = end;
        }

        @Override
        public int compareTo(Cursor other) {
            int byTime = Long.compare(chunk.time(index), other.chunk.time(other.index));
            return byTime != 0 ? byTime : Integer.compare(rank, other.rank);
        }
    }

    private final List<Cursor> ranges = new ArrayList<>();
    private final Snapshot snapshot;
    private final List<String> origins;
    private final List<String> reasons;
    private final long start;
    private final long end;
    private long kept;
    private long dropped;

    /** @param beginsEmpty whether no goroutine came before, so that the time until the first event can be left out */
    Recording(
            ChunkStore.Contents contents,
            boolean beginsEmpty,
            Snapshot snapshot,
            long end,
            long lost,
            List<Labels.Label> labels) {
        this.snapshot = snapshot;
        this.origins = labels.stream().map(Labels.Label::asOrigin).toList();
        this.reasons = labels.stream().map(Labels.Label::asReason).toList();
        this.end = end;
        this.dropped = contents.dropped() + lost;
        for (Chunk chunk : contents.chunks()) {
            int from = 0;
            int to = chunk.size();
            while (from < to && chunk.time(from) < contents.completeFrom()) from++;
            while (from < to && chunk.time(to - 1) > end) to--;
            if (from < to) ranges.add(new Cursor(chunk, ranges.size(), from, to));
            dropped += from;
            kept += to - from;
        }
        long first = ranges.stream()
                .mapToLong(range -> range.chunk.time(range.index))
                .min()
                .orElse(end);
        this.start = beginsEmpty ? first : Math.min(contents.completeFrom(), end);
    }

    /** Gives each event, as a chunk and an index, in order of time. */
    void forEach(ObjIntConsumer<Chunk> action) {
        PriorityQueue<Cursor> cursors = new PriorityQueue<>();
        for (Cursor range : ranges) cursors.add(new Cursor(range.chunk, range.rank, range.index, range.end));
        while (!cursors.isEmpty()) {
            Cursor first = cursors.remove();
            Cursor second = cursors.peek();
            do {
                action.accept(first.chunk, first.index++);
            } while (first.index < first.end && (second == null || first.compareTo(second) < 0));
            if (first.index < first.end) cursors.add(first);
        }
    }

    long start() {
        return start;
    }

    long duration() {
        return end - start;
    }

    long kept() {
        return kept;
    }

    public long dropped() {
        return dropped;
    }

    public String droppedNotice() {
        return Text.format("the trace holds the last %,d events and dropped %,d", kept, dropped);
    }

    Snapshot snapshot() {
        return snapshot;
    }

    String reason(int id) {
        return reasons.get(id);
    }

    String origin(int id) {
        return origins.get(id);
    }
}
