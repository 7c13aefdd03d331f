package dev.gosched.internal.sched;

import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.LocalRunQueue;
import dev.gosched.internal.queue.ShardedQueue;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Decides which queue a runnable goroutine joins, and whether to wake an M. A caller on an M is inside its gate. */
final class RunQueues {
    // A constant, so that it costs nothing when it is off.
    private static final boolean SHUFFLES = Settings.Source.SYSTEM.choice("gosched.shuffle", "true", "false", false);

    // The length at which the global queue counts as long.
    private static final int FLOOD = 4_096;

    private final ShardedQueue<Goroutine> global;
    private final IdleProtocol<Processor> idle;
    private @Nullable SchedulerListener listener;

    // The turns of those who take from the global queue with no P. A lost update does no harm.
    private int outsideTurns;

    RunQueues(IdleProtocol<Processor> idle, int procs) {
        this.global = new ShardedQueue<>(procs);
        this.idle = idle;
    }

    /** Where a P's ring spills. */
    GlobalRunQueue<Goroutine> overflowOf(int id) {
        return global.shard(id);
    }

    void setListener(@Nullable SchedulerListener listener) {
        this.listener = listener;
        global.onOverflow(listener == null ? null : g -> listener.queued(g, null, false, Cause.OVERFLOWED));
    }

    /**
     * Queues a G that was spawned or woken.
     *
     * @param p the caller's P, if it holds one
     */
    void add(@Nullable Processor p, Goroutine g, Cause cause) {
        if (p == null || (SHUFFLES && ThreadLocalRandom.current().nextInt(4) == 0)) {
            addGlobally(g, cause);
        } else if (SHUFFLES && ThreadLocalRandom.current().nextInt(3) == 0) {
            addLast(p, g, cause);
            VarHandle.fullFence();
            idle.wake();
        } else if (Thread.currentThread().isVirtual()) {
            addNext(p, g, cause);
        } else if (addLast(p, g, cause)) {
            // The M is between two goroutines, as for a timer or a socket, and will itself run the first in its queue.
            VarHandle.fullFence();
            idle.wake();
        }
    }

    /**
     * Puts the G in {@code runnext}. Its waker will probably park soon, and their shared data is still in the cache.
     */
    private void addNext(Processor p, Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, p, true, cause);
        Goroutine displaced = p.runQueue.pushNext(g);
        if (displaced != null && listener != null) listener.queued(displaced, p, false, Cause.DISPLACED);
        p.runnextPushes++;
        // The idle protocol needs a fence between publishing work and waking an M, and pushNext has supplied it.
        if (p.grain.staysTogether()) idle.wakeUnlessCheckIsPlanned();
        else idle.wake();
    }

    /** Adds the G to the tail of the P's ring. Returns true if other Gs were already waiting on that P. */
    private boolean addLast(Processor p, Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, p, false, cause);
        boolean othersWait = p.waiting() > 0;
        p.runQueue.push(g);
        return othersWait;
    }

    void addGlobally(Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, null, false, cause);
        global.shard(Thread.currentThread().threadId()).add(g);
        idle.wakeOrCutIn();
    }

    /**
     * Queues a G that yielded on its own P, behind that P's share of the global queue, so that the others run first.
     * While the global queue is empty, this takes no shared lock.
     */
    void addYielded(@Nullable Processor p, Goroutine g, int procs) {
        if (p == null) {
            addGlobally(g, Cause.YIELDED);
            return;
        }
        moveGlobalShareTo(p, procs);
        if (addLast(p, g, Cause.YIELDED))
            idle.wake(); // no fence is needed: the other Gs were announced when they were queued
    }

    /**
     * Whether the P's ring is filling up while the global queue is long already. A G that goes on spawning then fills
     * the heap with goroutines that the collector has to copy. It reads the global queue only as the ring passes one
     * mark, which lies between the length that a spill leaves and the next spill.
     */
    boolean isFlooded(Processor p) {
        return p.runQueue.room() == LocalRunQueue.CAPACITY / 4 && global.size() >= FLOOD;
    }

    /** Moves the P's share of the global queue to its ring. Returns false if nothing moved. */
    boolean moveGlobalShareTo(Processor p, int procs) {
        int moved = global.moveShareTo(p.runQueue, procs, p.globalTurns++);
        if (listener != null && moved > 0) reportNewest(p, moved, Cause.SHARED);
        return moved > 0;
    }

    /** Moves up to {@code count} of another P's goroutines to the tail of the caller's ring. */
    void takeOver(Processor p, Processor from, int count) {
        SchedulerListener listener = this.listener;
        Goroutine g;
        for (int taken = 0; taken < count && (g = from.steal()) != null; taken++) {
            if (taken == 0) p.steals++;
            if (taken == 0 && listener != null) listener.stole(p, from);
            addLast(p, g, Cause.STOLEN);
        }
    }

    /** Tells the listener of a steal, after which the thief runs one G and has the rest in its ring. */
    void reportSteal(Processor thief, Processor victim, Goroutine g) {
        SchedulerListener listener = this.listener;
        if (listener == null) return;
        listener.stole(thief, victim);
        reportNewest(thief, thief.runQueue.size(), Cause.STOLEN);
        listener.queued(g, thief, true, Cause.STOLEN);
    }

    private void reportNewest(Processor p, int count, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) p.runQueue.forEachNewest(count, g -> listener.queued(g, p, false, cause));
    }

    @Nullable
    Goroutine pollGlobal() {
        return global.poll(outsideTurns++);
    }

    @Nullable
    Goroutine pollGlobal(Processor p) {
        return global.poll(p.globalTurns++);
    }

    /** Tells the listener that a P is about to run a G from the global queue or the preemptor, and returns that G. */
    @Nullable
    Goroutine reportTaken(Processor p, @Nullable Goroutine g) {
        SchedulerListener listener = this.listener;
        if (g != null && listener != null) listener.queued(g, p, true, Cause.SHARED);
        return g;
    }

    int globalSize() {
        return global.size();
    }

    int globalDepartures() {
        return global.departures();
    }

    void copyGlobalTo(List<Goroutine> queued) {
        global.copyTo(queued);
    }
}
