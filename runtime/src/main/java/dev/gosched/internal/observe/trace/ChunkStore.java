package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.SpinLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the newest chunks up to a limit, beside the one that each live buffer is filling. */
final class ChunkStore {
    private static final int SLOTS = 1024;

    // Enough for the events that come while a snapshot is taken, however low the limit is.
    private static final int LEAST_ADDED_CHUNKS = 512;

    private final SpinLock lock = new SpinLock();
    private final Labels labels;

    // Spares a buffer's owner the lock. It is written under the lock and read without it.
    private final @Nullable EventBuffer[] slots = new EventBuffer[SLOTS];

    // Guarded by the lock. The deque of full chunks never has to grow.
    private final ArrayDeque<Chunk> full;
    private final ArrayDeque<EventBuffer> buffers = new ArrayDeque<>();
    private final IdentityHashMap<@Nullable Thread, EventBuffer> byOwner = new IdentityHashMap<>();
    private int limit;
    private long dropped;
    private long completeFrom;
    private boolean closed;

    ChunkStore(int events, Labels labels, long start) {
        this.labels = labels;
        limit = Math.ceilDiv(events, Chunk.CAPACITY);
        full = new ArrayDeque<>(raised(limit) + 1);
        completeFrom = start;
    }

    private static int raised(int limit) {
        return limit + Math.max(limit, LEAST_ADDED_CHUNKS);
    }

    /** Stops dropping events for a while, so that the present moment stays in the trace. Called once. */
    void makeRoom() {
        lock.acquire();
        limit = raised(limit);
        lock.release();
    }

    /** @param number one that few other live owners have */
    EventBuffer bufferOf(@Nullable Thread owner, int number) {
        int slot = number & (SLOTS - 1);
        EventBuffer buffer = slots[slot];
        if (buffer != null && buffer.owner == owner) return buffer;
        lock.acquire();
        try {
            buffer = byOwner.get(owner);
            if (buffer == null) {
                buffer = new EventBuffer(this, labels, owner);
                register(buffer);
            }
            slots[slot] = buffer;
            return buffer;
        } finally {
            lock.release();
        }
    }

    /** Also looks at two older buffers, so that those of ended Ms go faster than new ones come. */
    private void register(EventBuffer buffer) {
        for (int looks = Math.min(2, buffers.size()); looks > 0; looks--) {
            EventBuffer older = buffers.remove();
            if (!older.isAbandoned()) {
                buffers.add(older);
                continue;
            }
            byOwner.remove(older.owner);
            if (older.chunk.size() > 0) full.add(older.chunk);
            if (full.size() > limit) dropOldest();
        }
        buffers.add(buffer);
        byOwner.put(buffer.owner, buffer);
    }

    /** Takes a buffer's full chunk, and gives it an empty one. */
    void replaceChunkOf(EventBuffer buffer) {
        if (tryReuse(buffer)) return;
        Chunk fresh = new Chunk(); // not under the lock, since it may wait for a collection
        lock.acquire();
        full.add(buffer.chunk);
        if (full.size() > limit) dropOldest();
        buffer.chunk = fresh;
        lock.release();
    }

    /** Once the store is closed its chunks are being read, and none is reused. */
    private boolean tryReuse(EventBuffer buffer) {
        lock.acquire();
        boolean reuse = full.size() == limit && !closed;
        if (reuse) {
            full.add(buffer.chunk);
            buffer.chunk = dropOldest();
            buffer.chunk.clear();
        }
        lock.release();
        return reuse;
    }

    private Chunk dropOldest() {
        Chunk oldest = full.remove();
        dropped += oldest.size();
        completeFrom = Math.max(completeFrom, oldest.time(oldest.size() - 1) + 1);
        return oldest;
    }

    /**
     * @param chunks each writer's come in the order of their writing
     * @param completeFrom the time from which no event was dropped
     */
    record Contents(List<Chunk> chunks, long completeFrom, long dropped) {}

    Contents close() {
        List<Chunk> chunks = new ArrayList<>();
        lock.acquire();
        try {
            closed = true;
            chunks.addAll(full);
            for (EventBuffer buffer : buffers) chunks.add(buffer.chunk);
            return new Contents(chunks, completeFrom, dropped);
        } finally {
            lock.release();
        }
    }
}
