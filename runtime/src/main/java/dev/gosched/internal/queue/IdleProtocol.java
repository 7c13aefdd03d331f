package dev.gosched.internal.queue;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts Ms to sleep and wakes them, so that new work gets an idle P and few Ms wake to find nothing. An M that is
 * looking for work on other Ps is <em>spinning</em>, as in Go.
 *
 * <p>No wake-up is lost. A thread that creates work publishes it, fences, and wakes an M if a P is idle and no M spins.
 * An M that gives up releases its P, stops spinning, fences, and looks for work again. At least one of the two sees the
 * other's first step.
 *
 * <p>One idle M, the <em>watcher</em>, sleeps only until the next timer or socket event. It also checks, at intervals,
 * the Ps whose work is <em>fine</em>, meaning that their Gs do little but wake one another. Stealing such Gs does not
 * pay, so queueing one wakes no M while a check is planned. The check finds any that is stuck behind a busy G.
 *
 * <p>While long jobs hold every P, the watcher stays on, and <em>cuts in</em> on one of them when there is work. That is only a
 * short cut: if it misses the work, sysmon frees a P a little later.
 *
 * @param <P> a processor
 */
public final class IdleProtocol<P> extends Padded {
    /** The scheduler, as this protocol sees it. */
    public interface Host<P> {
        /** Whether any queue holds a G. With {@code exceptFine}, Ps whose work is fine do not count. */
        boolean hasWork(boolean exceptFine);

        /** The earliest timer of all Ps. */
        long nextTimer();

        /** Whether an idle M should wait for sockets. */
        boolean isPolling();

        long now();

        /** Starts a new M that holds the P and spins. False if there can be no more Ms for now. */
        boolean startWorker(P processor);

        /** Blocks the watcher for at most that long, or until {@link #alert}. True if sockets became ready. */
        boolean watch(Worker<P> watcher, long nanos);

        /** Ends the current or next wait of a worker, wherever it waits. */
        void alert(Worker<P> worker);

        /** Called when a P leaves the idle list. {@code last} is true once no P is idle and the last one has work. */
        void becameBusy(boolean last);

        /** Whether every P has a long job, and one of them would give way to other work. */
        default boolean mayCutIn() {
            return false;
        }

        /**
         * Tries to take the P of such a job and {@linkplain IdleProtocol#release release} it, if there is work for it.
         *
         * @param isDue whether the watcher has seen a timer fall due, or a socket become ready
         */
        default void cutIn(boolean isDue) {}
    }

    /** An M's state in the protocol. */
    public static final class Worker<P> extends Ring.Node {
        public final Thread thread;

        private boolean spinning;
        private boolean expired;
        private volatile @Nullable P granted;

        // While it is the watcher: when it will wake by itself, or NEVER while it works that out.
        private volatile long watchingUntil = NEVER;

        /** A worker that the protocol started is spinning from the beginning. */
        public Worker(Thread thread, boolean spinning) {
            this.thread = thread;
            this.spinning = spinning;
        }

        public boolean isSpinning() {
            return spinning;
        }

        /** Whether it has been idle for so long that its thread should end. */
        public boolean hasExpired() {
            return expired;
        }
    }

    private static final VarHandle SPINNING = Handles.field(MethodHandles.lookup(), "spinning", int.class);

    private static final int RECENT_PROCS = 8;

    private final Host<P> host;
    private final long idleTimeout;
    private final SpinLock lock = new SpinLock();
    private final ArrayList<P> idleProcessors = new ArrayList<>();
    private volatile int spinning;

    // Written under the lock.
    private volatile int idleCount;
    private volatile long checkAt = NEVER;
    private volatile @Nullable Worker<P> watcher;
    private final Ring<Worker<P>> sleepers = new Ring<>(); // the newest first
    private int sleeperCount;

    public IdleProtocol(Host<P> host, long idleTimeout) {
        this.host = host;
        this.idleTimeout = idleTimeout;
    }

    // For threads that create work, after a full fence

    /** Wakes an M for work that another P could take, unless no P is idle or an M is already spinning. */
    public void wake() {
        if (idleCount > 0 && spinning == 0) wakeSpinner(null);
    }

    /** Like {@link #wake}, for work on the global queue, for which the watcher may also cut in. */
    public void wakeOrCutIn() {
        wake();
        Worker<P> current = idleCount == 0 ? watcher : null;
        if (current != null && host.mayCutIn()) host.alert(current);
    }

    /** Like {@link #wake}, for fine work. It does nothing if the watcher is going to check for such work anyway. */
    public void wakeUnlessCheckIsPlanned() {
        if (idleCount > 0 && checkAt == NEVER && spinning == 0) wakeSpinner(null);
    }

    /** Makes sure that an idle M wakes by this deadline, if any P is idle. */
    public void wakeBy(long deadline) {
        if (idleCount == 0 || deadline == NEVER) return;
        Worker<P> current = watcher;
        if (current == null) wake();
        else if (deadline < current.watchingUntil) host.alert(current);
    }

    // For Ms

    /** Whether the worker may look for work on other Ps. At most half of the busy Ps do so at once. */
    public boolean startSpinning(Worker<P> worker, int procs) {
        if (!worker.spinning && 2 * spinning < procs - idleCount) {
            worker.spinning = true;
            SPINNING.getAndAdd(this, 1);
        }
        return worker.spinning;
    }

    /** Called when a spinning M has found work. Others woke no M while it spun, so it wakes one if work remains. */
    public void stopSpinning(Worker<P> worker) {
        worker.spinning = false;
        SPINNING.getAndAdd(this, -1);
        if (idleCount == 0) host.becameBusy(true);
        lookAgain(null);
    }

    /**
     * Gives up a P, if the worker has one, and sleeps.
     *
     * @param checkAt when the watcher should check the Ps whose work is fine, or NEVER
     * @return a P, with which the worker is spinning; or null if it has expired or has socket events and no P
     */
    public @Nullable P rest(Worker<P> worker, @Nullable P processor, long checkAt) {
        long nextTimer = watcher == null || host.isPolling() ? NEVER : host.nextTimer();
        lock.acquire();
        if (processor != null) addIdle(processor);
        Worker<P> current = watcher;
        if (current != null && idleCount > 0 && nextTimer < current.watchingUntil) {
            // The watcher would have to be woken to learn of that timer. It keeps sleeping, and this worker takes its
            // role.
            addSleeper(current);
            watcher = null;
        }
        if (watcher == null && (idleCount > 0 || host.mayCutIn())) {
            worker.watchingUntil = NEVER;
            watcher = worker;
        } else {
            addSleeper(worker);
        }
        if (watcher != null && checkAt < this.checkAt) this.checkAt = checkAt;
        if (worker.spinning) SPINNING.getAndAdd(this, -1);
        worker.spinning = false;
        lock.release();
        VarHandle.fullFence();
        lookAgain(worker);

        long expiry = host.now() + idleTimeout;
        P granted;
        while ((granted = worker.granted) == null) {
            Thread.interrupted(); // or parking would return at once
            if (!(watcher == worker ? watch(worker, expiry) : sleep(worker, expiry))) return null;
        }
        worker.granted = null;
        worker.spinning = true;
        return granted;
    }

    // For Ms that come back from blocking, and for whoever takes Ps away

    /** Takes an idle P, the preferred one if it went idle lately, or returns null. The caller does not count as spinning. */
    public @Nullable P tryAcquire(@Nullable P preferred) {
        if (idleCount == 0) return null;
        lock.acquire();
        P processor = idleCount == 0 ? null : takeIdle(indexOfRecent(preferred));
        lock.release();
        if (processor != null) host.becameBusy(idleCount == 0);
        return processor;
    }

    /** Makes a P idle, even if its queue is not empty, and wakes an M if there is work. */
    public void release(P processor) {
        lock.acquire();
        addIdle(processor);
        lock.release();
        lookAgain(null);
    }

    /** Makes sure that releasing any of this many Ps will need no memory. */
    public void reserve(int procs) {
        lock.acquire();
        try {
            idleProcessors.ensureCapacity(procs);
        } finally {
            lock.release();
        }
    }

    /** Takes the idle Ps that pass a test. */
    public List<P> acquireAll(Predicate<P> test) {
        ArrayList<P> taken = new ArrayList<>();
        lock.acquire();
        try {
            taken.ensureCapacity(idleCount);
            for (int i = idleCount - 1; i >= 0; i--) {
                if (test.test(idleProcessors.get(i))) taken.add(takeIdle(i));
            }
        } finally {
            lock.release();
        }
        return taken;
    }

    /** Wakes an M if there is work, a timer or a socket that no M is taking care of. */
    public void lookAgain() {
        lookAgain(null);
    }

    /** Makes the watcher, if there is one, choose again where and how long to wait. */
    public void alertWatcher() {
        Worker<P> current = watcher;
        if (current != null) host.alert(current);
        else wake();
    }

    public int idleProcessors() {
        return idleCount;
    }

    public int spinningWorkers() {
        return spinning;
    }

    public int idleWorkers() {
        return sleeperCount + (watcher == null ? 0 : 1);
    }

    /** Whether {@link #wake} would find an M without starting one. */
    public boolean hasIdleWorker() {
        return idleWorkers() > 0;
    }

    private void lookAgain(@Nullable Worker<P> self) {
        if (idleCount == 0 || spinning > 0) return; // a busy or spinning M will run this check when it stops
        Worker<P> current = watcher;
        if (host.hasWork(checkAt != NEVER)) wakeSpinner(self);
        else if (current == null && host.isPolling()) wakeSpinner(self);
        else if (current != self || self == null) wakeBy(Math.min(host.nextTimer(), checkAt));
    }

    private void wakeSpinner(@Nullable Worker<P> self) {
        if (!SPINNING.compareAndSet(this, 0, 1)) return;
        lock.acquire();
        if (idleCount == 0) {
            // Stop counting as spinning before unlocking, or whoever releases a P next would rely on us to look for
            // work.
            SPINNING.getAndAdd(this, -1);
            lock.release();
            return;
        }
        P processor = takeIdle(idleCount - 1);
        Worker<P> worker = chooseIdleWorker(self);
        if (worker != null) {
            removeIdle(worker);
            worker.granted = processor;
        }
        lock.release();
        host.becameBusy(false);
        if (worker == null) start(processor);
        else if (worker != self) host.alert(worker);
    }

    /**
     * Prefers the caller, which needs no system call to wake. It picks the watcher only if no other M sleeps, or if no
     * P would be left to run what the watcher finds.
     */
    private @Nullable Worker<P> chooseIdleWorker(@Nullable Worker<P> self) {
        if (self != null && self.granted == null) return self;
        return watcher != null && (idleCount == 0 || sleepers.isEmpty()) ? watcher : sleepers.first();
    }

    private void start(P processor) {
        boolean started = false;
        try {
            started = host.startWorker(processor);
        } finally {
            if (!started) { // the work waits for an M to come back, or for sysmon to try again
                lock.acquire();
                addIdle(processor);
                SPINNING.getAndAdd(this, -1);
                lock.release();
            }
        }
    }

    /** Waits once as the watcher. Returns false if the worker has stopped being idle without getting a P. */
    private boolean watch(Worker<P> worker, long expiry) {
        worker.watchingUntil = NEVER;
        long deadline = Math.min(host.nextTimer(), checkAt);
        worker.watchingUntil = deadline;
        long now = host.now();
        if (deadline == NEVER && !host.isPolling() && now >= expiry) return !expire(worker);
        boolean ready = deadline > now && host.watch(worker, Math.min(deadline - now, idleTimeout));
        boolean isDue = ready || host.now() >= deadline;
        if (idleCount == 0 && host.mayCutIn()) host.cutIn(isDue);
        if (!isDue) return true;

        lock.acquire();
        boolean resumed = false;
        if (watcher == worker) {
            removeIdle(worker);
            resumed = idleCount > 0;
            if (resumed) {
                SPINNING.getAndAdd(this, 1);
                worker.granted = takeIdle(idleCount - 1);
            } else if (!ready) {
                addSleeper(worker); // every P is busy, and runs its own timers
            }
        }
        lock.release();
        if (resumed) host.becameBusy(false);
        return !ready || worker.granted != null;
    }

    /** Waits once as an ordinary idle M. Returns false if the worker has expired. */
    private boolean sleep(Worker<P> worker, long expiry) {
        long remaining = expiry - host.now();
        if (remaining <= 0) return !expire(worker);
        LockSupport.parkNanos(remaining);
        return true;
    }

    private boolean expire(Worker<P> worker) {
        lock.acquire();
        worker.expired = worker.granted == null;
        if (worker.expired) removeIdle(worker);
        lock.release();
        VarHandle.fullFence();
        if (worker.expired) lookAgain(null); // a timer may have counted on this watcher
        return worker.expired;
    }

    // The rest need the lock.

    private void addIdle(P processor) {
        idleProcessors.add(processor);
        idleCount = idleProcessors.size();
    }

    /** Where it is among the last few Ps to go idle, or else where the very last is. */
    private int indexOfRecent(@Nullable P preferred) {
        int last = idleCount - 1;
        for (int i = last; preferred != null && i >= 0 && i > last - RECENT_PROCS; i--) {
            if (preferred.equals(idleProcessors.get(i))) return i;
        }
        return last;
    }

    private P takeIdle(int index) {
        P processor = idleProcessors.remove(index);
        idleCount = idleProcessors.size();
        return processor;
    }

    private void addSleeper(Worker<P> worker) {
        sleepers.addFirst(worker);
        sleeperCount++;
    }

    private void removeIdle(Worker<P> worker) {
        if (worker == watcher) {
            watcher = null;
            checkAt = NEVER;
            return;
        }
        sleepers.remove(worker);
        sleeperCount--;
    }
}
