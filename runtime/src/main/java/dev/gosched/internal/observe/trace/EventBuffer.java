package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.Padded;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Where one thread at a time writes events. It shares nothing with other buffers until its chunk is full. */
final class EventBuffer extends Padded {
    /** Null if the buffer is for any thread. */
    final @Nullable Thread owner;

    final CpuMark cpuMark = new CpuMark();

    private final ChunkStore store;
    private final Labels labels;
    private final IdentityHashMap<Object, Integer> labelIds = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Integer> spawnedIds = new IdentityHashMap<>();

    /** Replaced under the store's lock. */
    Chunk chunk = new Chunk();

    EventBuffer(ChunkStore store, Labels labels, @Nullable Thread owner) {
        this.store = store;
        this.labels = labels;
        this.owner = owner;
    }

    boolean isAbandoned() {
        return owner != null && !owner.isAlive();
    }

    /** Returns the event's time. */
    long add(Event event, int detail, long g, int p, int m, int extra, String text) {
        if (chunk.isFull()) store.replaceChunkOf(this);
        if (!text.isEmpty()) chunk.attach(text);
        long now = System.nanoTime();
        chunk.add(now, event, detail, g, p, m, extra);
        return now;
    }

    int idOf(@Nullable Object label, boolean spawning) {
        if (label == null) return 0;
        IdentityHashMap<Object, Integer> known = spawning ? spawnedIds : labelIds;
        Integer id = known.get(label);
        if (id == null) {
            id = labels.idOf(label, spawning);
            if (known.size() < Chunk.MAX_EXTRA) known.put(label, id);
        }
        return id;
    }
}
