package dev.gosched.internal.observe.trace;

import dev.gosched.internal.queue.SpinLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Keeps the newest chunks up to a limit, beside the one that each live buffer is filling. */
final class ChunkStore {
    private final SpinLock lock = new SpinLock();
    private final int limit;

    // Guarded by the lock. The deque of full chunks never has to grow.
    private final ArrayDeque<Chunk> full;
    private final ArrayDeque<EventBuffer> buffers = new ArrayDeque<>();
    private long dropped;
    private long completeFrom;
    private boolean closed;

    ChunkStore(int events, long start) {
        limit = Math.ceilDiv(events, Chunk.CAPACITY);
        full = new ArrayDeque<>(limit + 1);
        completeFrom = start;
    }

    /** Also looks at two older buffers, so that those of ended Ms go faster than new ones come. */
    void register(EventBuffer buffer) {
        lock.acquire();
        try {
            for (int looks = Math.min(2, buffers.size()); looks > 0; looks--) {
                EventBuffer older = buffers.remove();
                if (!older.isAbandoned()) {
                    buffers.add(older);
                } else if (older.chunk.size() > 0) {
                    full.add(older.chunk);
                    if (full.size() > limit) dropOldest();
                }
            }
            buffers.add(buffer);
        } finally {
            lock.release();
        }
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
