package dev.gosched.internal.sched;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some of a scope's fibers, linked through the fibers themselves. */
final class FiberList extends WaitLock {
    private @Nullable Fiber first;

    void add(Fiber fiber) {
        lockWithoutYielding();
        fiber.nextListed = first;
        if (first != null) first.previousListed = fiber;
        first = fiber;
        unlock();
    }

    void remove(Fiber fiber) {
        lockWithoutYielding();
        if (fiber.nextListed != null) fiber.nextListed.previousListed = fiber.previousListed;
        if (fiber.previousListed != null) fiber.previousListed.nextListed = fiber.nextListed;
        else first = fiber.nextListed;
        fiber.nextListed = null;
        fiber.previousListed = null;
        unlock();
    }

    @Nullable
    Fiber first() {
        lockWithoutYielding();
        Fiber fiber = first;
        unlock();
        return fiber;
    }

    void copyTo(List<Fiber> fibers) {
        lockWithoutYielding();
        try {
            for (Fiber fiber = first; fiber != null; fiber = fiber.nextListed) fibers.add(fiber);
        } finally {
            unlock();
        }
    }
}
