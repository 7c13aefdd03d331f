package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.Padded;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Where one thread at a time writes events. It shares nothing with other buffers until its chunk is full. */
final class EventBuffer extends Padded {
    private final ChunkStore store;
    private final Origins origins;
    private final @Nullable Thread owner;
    private final IdentityHashMap<Class<?>, Integer> originIds = new IdentityHashMap<>();

    /** Replaced under the store's lock. */
    Chunk chunk = new Chunk();

    /** The owner is null if the buffer is for any thread. */
    EventBuffer(ChunkStore store, Origins origins, @Nullable Thread owner) {
        this.store = store;
        this.origins = origins;
        this.owner = owner;
    }

    boolean isAbandoned() {
        return owner != null && !owner.isAlive();
    }

    void add(Event event, int detail, long g, int p, int m, @Nullable Class<?> origin, int extra, String threadName) {
        if (chunk.isFull()) store.replaceChunkOf(this);
        if (!threadName.isEmpty()) chunk.name(threadName);
        chunk.add(System.nanoTime(), event, detail, g, p, m, origin != null ? idOf(origin, event) : extra);
    }

    private int idOf(Class<?> origin, Event event) {
        Integer id = originIds.get(origin);
        if (id == null) {
            id = origins.idOf(origin, event != Event.RUNNING);
            if (originIds.size() < Chunk.MAX_EXTRA) originIds.put(origin, id);
        }
        return id;
    }
}
