package dev.gosched.internal.observe.trace;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.function.ObjIntConsumer;

/** The events of every buffer, over the stretch of time for which none is missing. */
final class Recording {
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
    private final List<String> origins;
    private final long start;
    private final long end;
    private long kept;
    private long dropped;

    Recording(ChunkStore.Contents contents, long end, long lost, List<String> origins) {
        this.origins = origins;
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
        this.start = ranges.stream()
                .mapToLong(range -> range.chunk.time(range.index))
                .min()
                .orElse(end);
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

    /** The time of the first event. */
    long start() {
        return start;
    }

    long duration() {
        return end - start;
    }

    long kept() {
        return kept;
    }

    long dropped() {
        return dropped;
    }

    String droppedNotice() {
        return String.format(
                Locale.ROOT,
                "the trace holds the last %,d events and dropped %,d; -Dgosched.trace.events=N keeps more",
                kept,
                dropped);
    }

    String origin(int id) {
        return origins.get(id);
    }
}
