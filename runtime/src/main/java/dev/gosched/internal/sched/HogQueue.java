package dev.gosched.internal.sched;

import dev.gosched.internal.sched.queue.SpinLock;
import java.util.ArrayDeque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Preempted goroutines, in the order in which they will run again. A P comes here only when it has nothing else to do, or
 * when sysmon says that the hogs are owed a turn, so woken goroutines go first and hogs share the rest.
 *
 * <p>Most hogs are still on their Ms, frozen or about to be. To resume one is to give that M the P.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the size is written under the lock
final class HogQueue {
    // An owed turn is safe from woken goroutines for this part of a slice, which is the hogs' least share of a busy P.
    private static final int PROTECTED_PART = 4;

    // Each hog holds a thread. Beyond this many they get whole slices, so that they finish as fast as new ones appear.
    private static final int CROWD = 1024;

    /** One wait of a preempted G. It is void once its M has withdrawn it. */
    static final class Hog {
        final Goroutine goroutine;
        final @Nullable Machine machine;
        final long sliceLeft;

        /** For sysmon: when to ask for it to be frozen. */
        long freezeAt;

        volatile boolean freezeRequested;
        volatile boolean frozen;

        Hog(Goroutine goroutine, @Nullable Machine machine, long sliceLeft) {
            this.goroutine = goroutine;
            this.machine = machine;
            this.sliceLeft = sliceLeft;
        }

        boolean isWaiting() {
            return machine == null || machine.hog == this;
        }
    }

    /**
     * A hog's time on a P.
     *
     * @param dispatch the P's count of dispatches for as long as the hog runs
     * @param protectedUntil when woken goroutines may cut it short
     */
    record Turn(long dispatch, long protectedUntil, long end) {}

    final Freezer freezer;
    private final Scheduler scheduler;
    private final SpinLock lock = new SpinLock();
    private final ArrayDeque<Hog> queue = new ArrayDeque<>();
    private volatile int size;

    HogQueue(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.freezer = new Freezer(scheduler.settings);
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Queues a G that gave way by itself when it was asked to. */
    void addUnmounted(Machine from, Goroutine g) {
        from.gate.clear(Gate.YIELD);
        add(new Hog(g, null, scheduler.settings.slice()), false);
        Processor p = from.processor();
        if (p == null || size > 1 || !p.runQueue.isEmpty()) scheduler.idle.wake();
    }

    /**
     * Queues the G of an M that has no P and whose gate the caller has claimed. One that was cut short goes to the front.
     *
     * @param sliceLeft what remains of its slice, if anything
     */
    Hog addMounted(Machine m, Goroutine g, long sliceLeft) {
        Hog hog = new Hog(g, m, sliceLeft > 0 ? sliceLeft : scheduler.settings.slice());
        add(hog, sliceLeft > 0);
        return hog;
    }

    private void add(Hog hog, boolean atFront) {
        lock.acquire();
        try {
            if (size == 0) queue.clear(); // of void entries
            if (atFront) queue.addFirst(hog);
            else queue.addLast(hog);
            if (hog.machine != null) hog.machine.hog = hog;
            size = size + 1;
        } finally {
            lock.release();
        }
    }

    /** For an M whose G has stopped while it was waiting here. The M may have been given a P just before. */
    void withdraw(Machine m) {
        lock.acquire();
        if (m.hog != null) {
            m.hog = null;
            size = size - 1;
        }
        lock.release();
    }

    /**
     * Gives the M's P to the next hog.
     *
     * @param owed whether other goroutines are waiting too
     * @return the hog, if it needs an M; otherwise null, and the M has lost its P if there was a hog at all
     */
    @Nullable
    Goroutine resumeNext(Machine m, Processor p, boolean owed) {
        if (isEmpty()) return null;
        lock.acquire();
        Hog hog;
        try {
            hog = take(false);
            if (hog == null) return null;
            if (hog.machine != null) m.detach();
            resume(hog, p, owed);
        } finally {
            lock.release();
        }
        return hog.machine == null ? p.inNewSlice(hog.goroutine) : null;
    }

    /**
     * Gives a P that has no M to a hog that brings its own.
     *
     * @param anyPlace whether to pass over hogs that need an M
     */
    boolean resumeMounted(Processor p, boolean anyPlace) {
        lock.acquire();
        try {
            while (!queue.isEmpty() && !queue.getFirst().isWaiting()) queue.removeFirst();
            Hog hog = queue.isEmpty() || (!anyPlace && queue.getFirst().machine == null) ? null : take(true);
            if (hog != null) resume(hog, p, false);
            return hog != null;
        } finally {
            lock.release();
        }
    }

    private @Nullable Hog take(boolean mountedOnly) {
        for (Iterator<Hog> hogs = queue.iterator(); hogs.hasNext(); ) {
            Hog hog = hogs.next();
            if (mountedOnly && hog.machine == null) continue;
            hogs.remove();
            if (hog.isWaiting()) {
                size = size - 1;
                return hog;
            }
        }
        return null;
    }

    private void resume(Hog hog, Processor p, boolean owed) {
        long now = scheduler.clock.now();
        long protectedFor = !owed ? 0 : scheduler.settings.slice() / (size < CROWD ? PROTECTED_PART : 1);
        // Either attaching the P or dispatching the G counts once more.
        p.turn = new Turn(p.dispatches() + 1, now + protectedFor, now + Math.max(hog.sliceLeft, protectedFor));
        p.take(Processor.HOG_TURN);
        Machine m = hog.machine;
        if (m == null) return;
        m.attach(p);
        SchedulerListener listener = scheduler.listener;
        if (listener != null) listener.running(m, p, hog.goroutine);
        m.hog = null;
        if (hog.freezeRequested) freezer.reconsider(hog); // mirrors Sysmon, which sets that before the freezer looks
    }
}
