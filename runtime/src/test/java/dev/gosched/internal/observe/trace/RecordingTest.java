package dev.gosched.internal.observe.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecordingTest {
    private static final int LIMIT = 4 * Chunk.CAPACITY;

    private final Labels labels = new Labels();
    private final ChunkStore store = new ChunkStore(LIMIT, labels, System.nanoTime());

    private final Iterator<Thread> owners = Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().matches("main|Reference Handler|Signal Dispatcher"))
            .iterator();

    @Test
    void buffersMergeInTheOrderOfTheirEvents() {
        var buffers = List.of(register(), register(), register());
        for (int g = 1; g <= LIMIT; g++) add(buffers.get(g / 7 % 3), g);

        Recording recording = finish();

        assertThat(recording.dropped()).isZero();
        assertThat(goroutinesOf(recording)).isEqualTo(range(1, LIMIT));
    }

    @Test
    void theNewestEventsAreKeptWithNoGapAndTheRestAreCounted() {
        EventBuffer busy = register();
        EventBuffer seldom = register();
        int events = 20 * LIMIT;
        for (int g = 1; g <= events; g++) add(g % 100 == 0 ? seldom : busy, g);

        Recording recording = finish();

        assertThat(recording.kept()).isBetween(LIMIT - (long) Chunk.CAPACITY, LIMIT + 2L * Chunk.CAPACITY);
        assertThat(recording.kept() + recording.dropped()).isEqualTo(events);
        assertThat(goroutinesOf(recording)).isEqualTo(range(recording.dropped() + 1, events));
    }

    @Test
    void buffersOfEndedThreadsCountTowardsTheLimit() {
        for (int g = 1; g <= 1_000; g++) add(store.bufferOf(new Thread(() -> {}), g), g);

        assertThat(store.close().chunks()).hasSizeLessThan(10);
    }

    @Test
    void writersThatRunOnDoNotDisturbAFinishedRecording() {
        EventBuffer buffer = register();
        for (int g = 1; g <= 3 * LIMIT; g++) add(buffer, g);
        Recording recording = finish();
        var before = goroutinesOf(recording);

        for (int g = 1; g <= 3 * LIMIT; g++) add(buffer, g);

        assertThat(goroutinesOf(recording)).isEqualTo(before);
    }

    @Test
    void fieldsKeepTheirExtremes() {
        var chunk = new Chunk();
        chunk.add(-5, Event.PREEMPTED, 255, (1L << 48) - 1, 32_766, Integer.MAX_VALUE, Chunk.MAX_EXTRA);
        chunk.add(0, Event.QUEUED, 0, 0, -1, -1, 0);

        assertThat(List.of(chunk.time(0), chunk.g(0), chunk.g(1))).containsExactly(-5L, (1L << 48) - 1, 0L);
        assertThat(List.of(chunk.detail(0), chunk.p(0), chunk.m(0), chunk.extra(0)))
                .containsExactly(255, 32_766, Integer.MAX_VALUE, Chunk.MAX_EXTRA);
        assertThat(List.of(chunk.detail(1), chunk.p(1), chunk.m(1), chunk.extra(1)))
                .containsExactly(0, -1, -1, 0);
        assertThat(List.of(chunk.event(0), chunk.event(1))).containsExactly(Event.PREEMPTED, Event.QUEUED);
    }

    /** Each has a live owner of its own, and all share one slot. */
    private EventBuffer register() {
        Thread owner = owners.next();
        EventBuffer buffer = store.bufferOf(owner, 0);
        assertThat(buffer.owner).isSameAs(owner);
        return buffer;
    }

    /** Each event gets a time of its own, however coarse the clock. */
    private static void add(EventBuffer buffer, long g) {
        long last = System.nanoTime();
        while (System.nanoTime() == last) Thread.onSpinWait();
        buffer.add(Event.RUNNING, 0, g, 0, 0, 0, "");
    }

    private Recording finish() {
        return new Recording(
                store.close(), true, new Snapshot(1, List.of(), Map.of()), System.nanoTime(), 0, labels.all());
    }

    private static List<Long> goroutinesOf(Recording recording) {
        var ids = new ArrayList<Long>();
        recording.forEach((chunk, i) -> ids.add(chunk.g(i)));
        return ids;
    }

    private static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
