package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.SchedulerListener.Cause;
import dev.gosched.internal.sched.queue.StealOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A scheduler's Ps. Their number changes with no pause for those that stay: each P that goes is drained by its holder. */
public final class Processors {
    private static final long RETIREMENT_POLL_NANOS = 100_000;

    /** The Ps in service, or still being drained. */
    @SuppressWarnings("ArrayRecordComponent")
    record Active(Processor[] array, StealOrder order) {}

    private final Scheduler scheduler;
    private final ReentrantLock resizing = new ReentrantLock();
    private volatile Active active;

    // Retired Ps are kept for their counts, and for the next time the number grows.
    private volatile Processor[] everMade;

    Processors(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.everMade = new Processor[] {new Processor(scheduler, 0)};
        this.active = new Active(everMade, new StealOrder(1));
    }

    public int count() {
        return active.array.length;
    }

    public List<Processor> inService() {
        return List.of(active.array);
    }

    public List<Processor> everMade() {
        return List.of(everMade);
    }

    Active active() {
        return active;
    }

    /** Never retired, so it can keep the timers of threads that hold no P. */
    Processor first() {
        return active.array[0];
    }

    boolean anyHasSurplus() {
        for (Processor p : active.array) {
            if (p.runQueue.size() > 0) return true;
        }
        return false;
    }

    boolean anyHasWork() {
        for (Processor p : active.array) {
            if (!p.runQueue.isEmpty()) return true;
        }
        return false;
    }

    boolean anyIsBrisk() {
        for (Processor p : active.array) {
            if (p.pace.isBrisk()) return true;
        }
        return false;
    }

    long nextTimer() {
        long next = NEVER;
        for (Processor p : active.array) next = Math.min(next, p.timers.earliest());
        return next;
    }

    /** Returns the old number, once no more than the new number run goroutines. */
    int resize(int count) {
        resizing.lock();
        try {
            int old = count();
            if (count < old) shrink(count);
            else grow(count);
            return old;
        } finally {
            resizing.unlock();
        }
    }

    /** Like {@link #resize}, unless the program has chosen a number meanwhile. */
    void followCpuLimit(int cpus) {
        resizing.lock();
        try {
            if (scheduler.followsCpuLimit()) resize(cpus);
        } finally {
            resizing.unlock();
        }
    }

    private void grow(int count) {
        Processor[] made = Arrays.copyOf(everMade, Math.max(count, everMade.length));
        for (int id = everMade.length; id < count; id++) made[id] = new Processor(scheduler, id);
        everMade = made;
        activate(count);
        Machine m = Machine.enter();
        try {
            scheduler.idle.reserve(count);
            for (int id = count - 1; id >= 0; id--) {
                if (!made[id].retired) continue;
                made[id].take(Processor.RETIRE);
                made[id].retired = false;
                scheduler.idle.release(made[id]);
            }
        } finally {
            Machine.exit(m);
        }
    }

    private void shrink(int count) {
        List<Processor> leaving = inService().subList(count, count());
        for (Processor p : leaving) p.request(Processor.RETIRE);
        boolean interrupted = false;
        while (true) {
            Machine m = Machine.enter();
            try {
                for (Processor p : scheduler.idle.acquireAll(p -> p.id() >= count)) retire(p);
            } finally {
                Machine.exit(m);
            }
            if (leaving.stream().allMatch(p -> p.retired)) break;
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(RETIREMENT_POLL_NANOS); // also frees the caller's own P, which may be leaving
        }
        activate(count);

        if (interrupted) Thread.currentThread().interrupt();
    }

    private void activate(int count) {
        active = new Active(Arrays.copyOf(everMade, count), new StealOrder(count));
    }

    /** Takes a P that the caller holds out of service. For want of memory it goes idle, and its next holder tries again. */
    void retire(Processor p) {
        if (drain(p)) {
            p.retired = true;
            scheduler.idle.lookAgain();
        } else {
            scheduler.idle.release(p);
        }
    }

    private boolean drain(Processor p) {
        for (Goroutine g; (g = p.pollLocal()) != null; ) {
            if (!scheduler.moveToGlobal(p, g, Cause.RETIRED)) return false;
        }
        try {
            p.timers.moveAllTo(first().timers);
            return true;
        } catch (OutOfMemoryError heapCannotGrow) {
            return false;
        }
    }
}
