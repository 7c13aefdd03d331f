package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.Bitmap.NONE;
import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.queue.Bitmap;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A scheduler's Ps. Changing their number does not pause the Ps that stay: whoever holds a leaving P drains it. */
final class Processors {
    private static final long RETIREMENT_POLL_NANOS = 100_000;

    /** The Ps in service, or still being drained. */
    @SuppressWarnings("ArrayRecordComponent")
    record Active(Processor[] array, List<Processor> list) {
        Active(Processor[] array) {
            this(array, List.of(array));
        }
    }

    /** The Ps that an M holds, or whose queues may hold something. */
    final Bitmap busy = new Bitmap();

    /** The Ps that may have timers. */
    final Bitmap timed = new Bitmap();

    private final IdleProtocol<Processor> idle;
    private final RunQueues queues;
    private final Clock clock;
    private final ReentrantLock resizing = new ReentrantLock();
    private volatile Active active;

    // Retired Ps are kept for their counts, and for the next time the number grows.
    private volatile Processor[] everMade;

    private volatile boolean followsCpuLimit;

    Processors(IdleProtocol<Processor> idle, RunQueues queues, Clock clock) {
        this.idle = idle;
        this.queues = queues;
        this.clock = clock;
        this.everMade = new Processor[] {newProcessor(0)};
        this.active = new Active(everMade);
    }

    private Processor newProcessor(int id) {
        return new Processor(id, queues.overflowOf(id), clock, busy.bit(id), timed.bit(id));
    }

    int count() {
        return active.array.length;
    }

    List<Processor> inService() {
        return active.list;
    }

    List<Processor> everMade() {
        return List.of(everMade);
    }

    Active active() {
        return active;
    }

    /** Never retired, so it can inherit the timers of those that are. */
    Processor first() {
        return active.array[0];
    }

    /** The P that keeps the timers of the calling thread, which holds none. */
    Processor timerKeeper() {
        Processor[] all = active.array;
        return all[(int) (Thread.currentThread().threadId() % all.length)];
    }

    /**
     * Whether any P's queue holds a G. With {@code exceptFine}, Ps whose work is fine (see {@link Grain}) do not count.
     */
    boolean anyHasWork(boolean exceptFine) {
        Processor[] all = active.array;
        for (int id = busy.next(0, all.length); id != NONE; id = busy.next(id + 1, all.length)) {
            Processor p = all[id];
            if (!p.runQueue.isEmpty() && !(exceptFine && p.grain.staysTogether())) return true;
        }
        return false;
    }

    boolean anyIsFine() {
        Processor[] all = active.array;
        for (int id = busy.next(0, all.length); id != NONE; id = busy.next(id + 1, all.length)) {
            if (all[id].grain.isFine()) return true;
        }
        return false;
    }

    long nextTimer() {
        long next = NEVER;
        Processor[] all = active.array;
        for (int id = timed.next(0, all.length); id != NONE; id = timed.next(id + 1, all.length)) {
            next = Math.min(next, all[id].timers.earliest());
        }
        return next;
    }

    /**
     * Changes the number of Ps, waits for any surplus Ps to retire, and returns the old number.
     *
     * @param wanted the number that the program chose, or 0 to follow the CPU limit
     */
    int resize(int wanted) {
        resizing.lock();
        try {
            followsCpuLimit = wanted == 0;
            return resizeTo(followsCpuLimit ? Runtime.getRuntime().availableProcessors() : wanted);
        } finally {
            resizing.unlock();
        }
    }

    int resizeTo(int count) {
        int old = count();
        if (count < old) shrink(count);
        else grow(count);
        return old;
    }

    /** Whether the number of Ps is meant to follow the CPU limit, and differs from it. */
    boolean lagsCpuLimit() {
        return followsCpuLimit && !resizing.isLocked() && Runtime.getRuntime().availableProcessors() != count();
    }

    /** Does nothing if the program has chosen a number meanwhile. */
    void followCpuLimit() {
        resizing.lock();
        try {
            if (followsCpuLimit) resize(0);
        } finally {
            resizing.unlock();
        }
    }

    private void grow(int count) {
        Processor[] made = Arrays.copyOf(everMade, Math.max(count, everMade.length));
        for (int id = everMade.length; id < count; id++) made[id] = newProcessor(id);
        everMade = made;
        activate(count);
        try (Machine.Entry _ = Machine.enter()) {
            idle.reserve(count);
            for (int id = count - 1; id >= 0; id--) {
                if (!made[id].isRetired()) continue;
                made[id].take(Processor.RETIRE);
                made[id].setRetired(false);
                idle.release(made[id]);
            }
        }
    }

    private void shrink(int count) {
        List<Processor> leaving = inService().subList(count, count());
        for (Processor p : leaving) p.request(Processor.RETIRE);
        boolean interrupted = false;
        while (true) {
            try (Machine.Entry _ = Machine.enter()) {
                for (Processor p : idle.acquireAll(p -> p.id() >= count)) retire(p);
            }
            if (leaving.stream().allMatch(Processor::isRetired)) break;
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(RETIREMENT_POLL_NANOS); // also frees the caller's own P, which may be leaving
        }
        activate(count);

        if (interrupted) Thread.currentThread().interrupt();
    }

    private void activate(int count) {
        active = new Active(Arrays.copyOf(everMade, count));
    }

    /** Retires a P that the caller has taken. If memory runs out, the P goes idle and its next holder tries again. */
    void retire(Processor p) {
        for (Goroutine g; (g = p.pollLocal()) != null; ) queues.addGlobally(g, Cause.RETIRED);
        try {
            p.timers.moveAllTo(first().timers);
            p.setRetired(true);
            idle.lookAgain();
        } catch (OutOfMemoryError heapCannotGrow) {
            idle.release(p);
        }
    }
}
