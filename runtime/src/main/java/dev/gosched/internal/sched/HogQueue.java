package dev.gosched.internal.sched;

import dev.gosched.internal.sched.queue.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * Preempted goroutines, in the order in which they will run again. A P comes here only when it has nothing else to do, or
 * when sysmon says that the hogs are owed a turn, so woken goroutines go first and hogs share the rest.
 *
 * <p>Most hogs are still on their Ms, frozen or about to be. To resume one is to give that M the P. That needs no memory,
 * so a shortage can lose neither.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the size is written under the lock
final class HogQueue {
    // An owed turn is safe from woken goroutines for this part of a slice, which is the hogs' least share of a busy P.
    private static final int PROTECTED_PART = 4;

    // Each hog holds a thread. Beyond this many they get whole slices, so that they finish as fast as new ones appear.
    private static final int CROWD = 1024;

    /** One wait of a preempted G. */
    static final class Hog {
        final Goroutine goroutine;
        final @Nullable Machine machine;
        private final Turn turn;

        private @Nullable Hog ahead;
        private @Nullable Hog behind;

        /** When to ask for it to be frozen. */
        volatile long freezeAt;

        volatile boolean freezeRequested;

        /** Written by the freezer: its token while the G is frozen, or 0. */
        volatile long suspension;

        private Hog(Goroutine goroutine, @Nullable Machine machine, Turn turn) {
            this.goroutine = goroutine;
            this.machine = machine;
            this.turn = turn;
        }

        /** Whether it is still queued, and on its M. */
        boolean isWaiting() {
            return machine != null && machine.hog == this;
        }

        boolean isFrozen() {
            return suspension != 0;
        }
    }

    /** A preempted G's next time on a P. The times are set when it begins, and published through {@link Processor#turn}. */
    static final class Turn {
        private final long length;
        private final long protectedFor;

        /** False for the rest of the first slice of a G that only lent its P. */
        final boolean ofHog;

        /** The P's count of dispatches for as long as the G runs. */
        long dispatch;

        /** From when woken goroutines may cut it short. */
        long protectedUntil;

        long end;

        Turn(long length, long protectedFor, boolean ofHog) {
            this.length = length;
            this.protectedFor = protectedFor;
            this.ofHog = ofHog;
        }

        Turn restFrom(long now) {
            return new Turn(end - now, Math.max(protectedUntil - now, 0), ofHog);
        }
    }

    final Freezer freezer;
    private final Scheduler scheduler;
    private final SpinLock lock = new SpinLock();
    private @Nullable Hog first;
    private @Nullable Hog last;
    private volatile int size;

    HogQueue(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.freezer = new Freezer(scheduler);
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
        add(g, null, null);
        Processor p = from.processor();
        if (p == null || size > 1 || !p.runQueue.isEmpty()) scheduler.idle.wake();
    }

    /**
     * Queues a G.
     *
     * @param m the M that it is still on, which has no P and whose gate the caller has claimed
     * @param rest what remains of a turn that was cut short, which puts the G at the front
     */
    Hog add(Goroutine g, @Nullable Machine m, @Nullable Turn rest) {
        Hog hog = new Hog(g, m, rest != null ? rest : new Turn(scheduler.settings.slice(), 0, true));

        lock.acquire();
        if (rest != null) link(null, hog, first);
        else link(last, hog, null);
        if (m != null) m.hog = hog;
        lock.release();
        return hog;
    }

    /** For an M whose G has stopped while it was waiting here. The M may have been given a P just before. */
    void withdraw(Machine m) {
        lock.acquire();
        Hog hog = m.hog;
        if (hog != null) unlink(hog);
        m.hog = null;
        lock.release();
    }

    /** Like {@link #resumeNext}, if sysmon has asked for that: to give back a P that was lent, or for an owed turn. */
    @Nullable
    Goroutine resumeIfRequested(Machine m, Processor p) {
        if (!p.isRequested(Processor.LENT)) return p.take(Processor.HOG_TURN) ? resumeNext(m, p, true) : null;
        // Attaching the P counted as one dispatch. The loan covers the next G, and those that it hands the P on to.
        if (p.dispatches() <= p.sample.lentAt + 1 || p.runQueue.hasNext()) return null;
        p.take(Processor.LENT);
        return resumeNext(m, p, false);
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
        try {
            Hog hog = first;
            if (hog == null) return null;
            if (hog.machine != null) m.detach();
            resume(hog, p, owed);
            return hog.machine == null ? p.inNewSlice(hog.goroutine) : null;
        } finally {
            lock.release();
        }
    }

    /**
     * Gives a P that has no M to a hog that brings its own, and returns that M.
     *
     * @param anyPlace whether to pass over hogs that need an M
     */
    @Nullable
    Machine resumeMounted(Processor p, boolean anyPlace) {
        lock.acquire();
        try {
            Hog hog = first;
            while (anyPlace && hog != null && hog.machine == null) hog = hog.behind;
            if (hog == null || hog.machine == null) return null;
            resume(hog, p, false);
            return hog.machine;
        } finally {
            lock.release();
        }
    }

    private void resume(Hog hog, Processor p, boolean owed) {
        unlink(hog);
        Turn turn = hog.turn;
        long now = scheduler.clock.now();
        long owedFor = owed ? scheduler.settings.slice() / (size < CROWD ? PROTECTED_PART : 1) : 0;
        turn.dispatch = p.dispatches() + 1; // either attaching the P or dispatching the G counts once more
        turn.protectedUntil = now + Math.max(turn.protectedFor, owedFor);
        turn.end = Math.max(now + turn.length, turn.protectedUntil);
        p.turn = turn;
        p.take(turn.ofHog ? Processor.LENT | Processor.HOG_TURN : Processor.LENT);
        Machine m = hog.machine;
        if (m != null) {
            m.attach(p);
            SchedulerListener listener = scheduler.listener;
            if (listener != null) listener.running(m, p, hog.goroutine);
            m.hog = null;
        }
        freezer.resumed(hog);
    }

    private void link(@Nullable Hog ahead, Hog hog, @Nullable Hog behind) {
        join(ahead, hog);
        join(hog, behind);
        size = size + 1;
    }

    private void unlink(Hog hog) {
        join(hog.ahead, hog.behind);
        hog.ahead = null;
        hog.behind = null;
        size = size - 1;
    }

    private void join(@Nullable Hog ahead, @Nullable Hog behind) {
        if (ahead != null) ahead.behind = behind;
        else first = behind;
        if (behind != null) behind.ahead = ahead;
        else last = ahead;
    }
}
