package dev.gosched.internal.queue;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The global queue, in shards with a lock each. A thread always adds to the same shard, so its items keep their order. A
 * taker counts its turns and begins one shard further on at each, so every shard comes first once in so many turns.
 */
public final class ShardedQueue<T extends GlobalRunQueue.Item> {
    private static final int PROCS_PER_SHARD = 4;

    // A look for work reads every shard, so they must stay few.
    private static final int MAX_SHARDS = 8;

    private final GlobalRunQueue<T>[] shards;

    @SuppressWarnings("unchecked")
    public ShardedQueue(int procs) {
        int count = Integer.highestOneBit(Math.clamp(procs / PROCS_PER_SHARD, 1, MAX_SHARDS));
        shards = (GlobalRunQueue<T>[]) new GlobalRunQueue<?>[count];
        for (int i = 0; i < count; i++) shards[i] = new GlobalRunQueue<>();
    }

    /** The shard of a thread or a P, by its id. */
    public GlobalRunQueue<T> shard(long id) {
        return shards[(int) id & (shards.length - 1)];
    }

    public @Nullable T poll(int turn) {
        T item = null;
        for (int i = 0; i < shards.length && item == null; i++)
            item = shard((long) turn + i).poll();
        return item;
    }

    /** Moves one P's share of each shard to the tail of its ring, and returns how many moved. */
    public int moveShareTo(LocalRunQueue<T> local, int procs, int turn) {
        int moved = 0;
        for (int i = 0; i < shards.length; i++) moved += shard((long) turn + i).moveShareTo(local, procs);
        return moved;
    }

    public int size() {
        int size = 0;
        for (GlobalRunQueue<T> shard : shards) size += shard.size();
        return size;
    }

    /** How many items have ever left. It wraps around, and is only a hint. */
    public int departures() {
        int departures = 0;
        for (GlobalRunQueue<T> shard : shards) departures += shard.departures();
        return departures;
    }

    public void copyTo(List<T> items) {
        for (GlobalRunQueue<T> shard : shards) shard.copyTo(items);
    }

    /** Sets who is told of each item that a ring spills here. */
    public void onOverflow(@Nullable Consumer<? super T> observer) {
        for (GlobalRunQueue<T> shard : shards) shard.onOverflow = observer;
    }
}
