package dev.gosched.internal.sched;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A P's stack of idle fibers. The owner adds and takes; anyone may empty it. */
final class FiberCache {
    // As many as a full run queue could need at once.
    private static final int CAPACITY = 256;

    private final AtomicReferenceArray<@Nullable Fiber> fibers = new AtomicReferenceArray<>(CAPACITY);
    private int size;

    boolean hasRoom() {
        return size < CAPACITY;
    }

    void add(Fiber fiber) {
        fibers.setRelease(size++, fiber);
    }

    @Nullable
    Fiber poll() {
        while (size > 0) {
            Fiber fiber = fibers.getAndSet(--size, null);
            if (fiber != null) return fiber;
        }
        return null;
    }

    void dismissAll() {
        for (int i = 0; i < CAPACITY; i++) {
            Fiber fiber = fibers.get(i) == null ? null : fibers.getAndSet(i, null);
            if (fiber != null) fiber.dismiss();
        }
    }
}
