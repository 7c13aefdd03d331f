package dev.gosched.internal.sched;

import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.sched.SchedulerListener.Cause;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The rules for which queue a runnable goroutine joins, and whom that wakes. Callers are inside their gate, if on an M. */
final class RunQueues {
    // A constant, so that it costs nothing when it is off.
    private static final boolean SHUFFLES = Settings.Source.SYSTEM.choice("gosched.shuffle", "true", "false", false);

    private final GlobalRunQueue<Goroutine> global = new GlobalRunQueue<>();
    private final IdleProtocol<Processor> idle;
    private @Nullable SchedulerListener listener;

    RunQueues(IdleProtocol<Processor> idle) {
        this.idle = idle;
    }

    Processor newProcessor(int id, Clock clock) {
        return new Processor(id, global, clock);
    }

    void setListener(@Nullable SchedulerListener listener) {
        this.listener = listener;
        global.onOverflow = listener == null ? null : g -> listener.queued(g, null, false, Cause.OVERFLOWED);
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

    /** The G that readies another will probably park soon, so the other runs next, while their data is in the cache. */
    private void addNext(Processor p, Goroutine g, Cause cause) {
        SchedulerListener listener = this.listener;
        if (listener != null) listener.queued(g, p, true, cause);
        Goroutine displaced = p.runQueue.pushNext(g);
        if (displaced != null && listener != null) listener.queued(displaced, p, false, Cause.DISPLACED);
        p.handOffs++;
        // The push fenced after filling runnext, which an M that is giving up also looks at.
        if (p.grain.staysTogether()) idle.wakeUnlessLookingOut();
        else idle.wake();
    }

    /** True if others were waiting there already. */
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
        global.add(g);
        idle.wake();
    }

    /**
     * A G that yields stays on its P, behind that P's share of the global queue. So yielding takes no shared lock, and
     * still lets everything else go first.
     */
    void addYielded(@Nullable Processor p, Goroutine g, int procs) {
        if (p == null) {
            addGlobally(g, Cause.YIELDED);
            return;
        }
        moveGlobalShareTo(p, procs);
        if (addLast(p, g, Cause.YIELDED))
            idle.wake(); // no fence: the others were announced, and the count stays the same
    }

    /** False if the global queue was empty. */
    boolean moveGlobalShareTo(Processor p, int procs) {
        int moved = global.moveShareTo(p.runQueue, procs);
        if (listener != null && moved > 0) reportNewest(p, moved, Cause.SHARED);
        return moved > 0;
    }

    /** Moves up to so many of another P's goroutines to the tail of the caller's. */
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
        return global.poll();
    }

    /** Tells the listener that a P is about to run a G from the global queue or the backlog, and returns that G. */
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
