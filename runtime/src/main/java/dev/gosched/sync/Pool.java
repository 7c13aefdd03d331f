package dev.gosched.sync;

import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.scope.Cleaning;
import dev.gosched.internal.wait.WaitLock;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spare objects that are costly to make, such as large buffers, as in Go. Each P has a cache of its own, so goroutines
 * seldom contend. An item that lies unused for about two garbage collections is dropped, so a pool is no place for
 * anything that must be closed.
 *
 * @param <T> the items
 */
public final class Pool<T> {
    private static final @Nullable PoolCache[] NONE = {};

    // Threads with no P are spread over this many caches, which come before those of the Ps.
    private static final int STRIPES =
            Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors() - 1);

    private final Supplier<? extends T> factory;

    // Two generations of caches, which change under the lock. Each collection makes the young one old.
    private final WaitLock lock = new WaitLock();
    private volatile @Nullable PoolCache[] young = NONE;
    private volatile @Nullable PoolCache[] old = NONE;

    /** An empty pool, which calls the factory whenever it has nothing to give. */
    public Pool(Supplier<? extends T> factory) {
        this.factory = Objects.requireNonNull(factory, "the factory is null");
    }

    /** Takes any item, in the state in which it was put, or else makes one. */
    @SuppressWarnings("unchecked") // only a T is ever put
    public T get() {
        Object item;
        try (Machine.Entry m = Machine.enter()) {
            Processor p = m == null ? null : m.processor();
            int home = home(p);
            item = take(young, home, p);
            if (item == null) item = take(old, home, p);
        }
        return item != null ? (T) item : Objects.requireNonNull(factory.get(), "a pool's factory returned null");
    }

    /** Gives an item to the pool; the caller must not use it again. Null is ignored. */
    public void put(@Nullable T item) {
        if (item == null) return;
        boolean wasUnused = false;
        try (Machine.Entry m = Machine.enter()) {
            Processor p = m == null ? null : m.processor();
            int home = home(p);
            PoolCache cache = at(young, home);
            if (cache == null) wasUnused = addCache(home, new PoolCache(p, item));
            else cache.put(item, p);
        }
        if (wasUnused) ageAtNextCollection();
    }

    private static int home(@Nullable Processor p) {
        return p != null ? STRIPES + p.id() : (int) Thread.currentThread().threadId() & (STRIPES - 1);
    }

    private static @Nullable PoolCache at(@Nullable PoolCache[] caches, int index) {
        return index < caches.length ? caches[index] : null;
    }

    private static @Nullable Object take(@Nullable PoolCache[] caches, int home, @Nullable Processor p) {
        PoolCache own = at(caches, home);
        Object item = own == null ? null : own.takeNewest(p);
        return item != null ? item : steal(caches, home);
    }

    private static @Nullable Object steal(@Nullable PoolCache[] caches, int home) {
        for (int i = 1; i <= caches.length; i++) {
            PoolCache other = caches[(home + i) % caches.length];
            Object item = other == null ? null : other.takeOldest();
            if (item != null) return item;
        }
        return null;
    }

    /** True if the pool had no cache at all. Two threads with no P may race, and then one item is dropped. */
    private boolean addCache(int index, PoolCache cache) {
        lock.lock();
        try {
            boolean wasUnused = young == NONE && old == NONE;
            @Nullable PoolCache[] caches = Arrays.copyOf(young, Math.max(young.length, index + 1));
            caches[index] = cache;
            young = caches;
            return wasUnused;
        } finally {
            lock.unlock();
        }
    }

    /** The object is garbage from the start, so the next collection finds it. */
    private void ageAtNextCollection() {
        Cleaning.register(new Object(), this::age);
    }

    private void age() {
        lock.lock();
        boolean inUse = young != NONE;
        old = young;
        young = NONE;
        lock.unlock();
        if (inUse) ageAtNextCollection();
    }
}
