package dev.gosched.internal.sched;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.queue.Bitmap;
import dev.gosched.internal.queue.GlobalRunQueue;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.queue.LocalRunQueue;
import dev.gosched.internal.queue.Padded;
import dev.gosched.internal.queue.TimerHeap;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A P: the right to run goroutines, with its own run queue and timers. The queue is a ring of 256 Gs and one slot,
 * {@code runnext}, that goes first. Only the M that holds the P writes its plain fields, inside its gate, except as
 * noted. Other threads may read stale values.
 */
public final class Processor extends Padded {
    /** Request: goroutines that wake one another through {@code runnext} have used up their shared slice. */
    public static final int END_SLICE = 1;
    /** Request: the preemptor's goroutines go next, ahead of the run queues. */
    public static final int SERVE_PREEMPTED = 2;
    /** Request: the number of Ps has shrunk, and this one must stop. */
    public static final int RETIRE = 4;
    /** Request: its goroutines run long, so take from the global queue now instead of once in 61 slices. */
    public static final int TAKE_GLOBAL_SHARE = 8;
    /** Request: see {@link #requestHelpFor}. */
    static final int HELP = 16;
    /** Request that stays set: ask the preemptor before running each G from the run queues. */
    public static final int SCREEN = 32;
    /** Set by the preemptor while this P may run goroutines of groups that have used more than their share. */
    public static final int ADMIT_ANY = 64;

    /**
     * Changed by the P's M, by a thread that has claimed that M's gate, or by the thread that took the P while it was
     * free.
     */
    private enum State {
        /** No M has it. It is on the idle list, or on its way from one holder to the next. */
        FREE,
        /** One M runs goroutines with it. */
        HELD,
        /** It is out of service, and has no goroutines or timers. */
        RETIRED;

        boolean leadsTo(State next) {
            return (this == FREE) != (next == FREE);
        }
    }

    private static final VarHandle REQUESTS = Handles.field(MethodHandles.lookup(), "requests", int.class);
    private static final VarHandle DISPATCHES = Handles.field(MethodHandles.lookup(), "dispatches", long.class);

    // A prime, so that it is unlikely to coincide with a cycle in the program.
    private static final int GLOBAL_QUEUE_INTERVAL = 61;

    // Reading the clock costs a fifth of a switch, so a P that switches fast reads it less often.
    private static final int MAX_CLOCK_STRIDE = 64;
    private static final long CLOCK_PRECISION_NANOS = 20_000;

    private static final int ID_BATCH = 1024;

    final LocalRunQueue<Goroutine> runQueue;
    final TimerHeap<TimerHeap.Entry> timers;
    final Grain grain;
    private final Clock clock;
    private final int id;

    // Set while an M holds it or its queue has something. Only a holder adds to the queue, so no push need touch this.
    private final Bitmap.Bit busy;

    private volatile @Nullable Machine owner;
    private volatile int requests;

    private volatile State state = State.RETIRED;

    /** Time slices begun. A G from {@code runnext} inherits the slice of the one before. */
    long slices;

    @SuppressWarnings("UnusedVariable") // read through its handle
    private long dispatches;

    private int slicesUntilGlobal;

    /** How often it has looked in the global queue, which picks the shard to begin with. */
    int globalTurns;

    /** The last reading of the clock, by its M or by sysmon. */
    volatile long recentTime;

    private int clockStride = 1;
    private int clockCountdown;

    /** Whether a timer was armed that the watcher has not been told of. */
    boolean hasUnannouncedTimer;

    /** The arguments of {@link #requestHelpFor}, which setting HELP publishes. */
    @Nullable
    Processor toHelp;

    int helpCount;

    /** When sysmon last sampled it or an M acquired it. The next field is its count of dispatches at that time. */
    long sampledAt;

    private long dispatchesAtSample;

    private long lastId;
    private int idsLeft;

    long spawned;
    long ended;
    long steals;

    /** How many times a running G has put another in {@code runnext}. {@link Grain} reads it. */
    int runnextPushes;

    Processor(int id, GlobalRunQueue<Goroutine> overflow, Clock clock, Bitmap.Bit busy, Bitmap.Bit timed) {
        this.busy = busy;
        this.timers = new TimerHeap<>(timed);
        this.id = id;
        this.clock = clock;
        this.runQueue = new LocalRunQueue<>(LocalRunQueue.CAPACITY, overflow);
        this.grain = new Grain(runQueue);
    }

    public int id() {
        return id;
    }

    public @Nullable Machine owner() {
        return owner;
    }

    /** How many times it has started or resumed a goroutine. While the count stays the same, one G has the P. */
    public long dispatches() {
        return (long) DISPATCHES.getOpaque(this);
    }

    public long slices() {
        return slices;
    }

    public long steals() {
        return steals;
    }

    /** The length of its ring, without {@code runnext}. */
    public int queued() {
        return runQueue.size();
    }

    /** The length of its ring, plus one if {@code runnext} is filled. */
    public int waiting() {
        return runQueue.size() + (runQueue.hasNext() ? 1 : 0);
    }

    /** How many goroutines have ever left its ring. It wraps around. */
    public int ringDepartures() {
        return runQueue.departures();
    }

    /** Takes the G that has waited longest here, for any thread. */
    public @Nullable Goroutine steal() {
        return runQueue.steal();
    }

    /** A snapshot of its queue, which may be inexact because the queue keeps changing. */
    public List<Goroutine> queuedGoroutines() {
        List<Goroutine> queued = new ArrayList<>();
        runQueue.copyTo(queued);
        return queued;
    }

    public int pendingTimers() {
        return timers.size();
    }

    /** When its earliest timer is due. */
    public long nextTimer() {
        return timers.earliest();
    }

    /** Gives it the current time, so that it notices a due timer even if it rarely reads the clock itself. */
    public void noteTime(long now) {
        recentTime = now;
        sampledAt = now;
        dispatchesAtSample = dispatches();
    }

    long runsSinceSample() {
        return Math.max(dispatches - dispatchesAtSample, 1);
    }

    void acquire(Machine m, long now) {
        moveTo(State.HELD);
        busy.set();
        slices++;
        dispatches++;
        noteTime(now);
        owner = m;
    }

    void release() {
        if (runQueue.isEmpty()) busy.clear();
        moveTo(State.FREE);
        owner = null;
        grain.forget();
    }

    boolean isRetired() {
        return state == State.RETIRED;
    }

    void setRetired(boolean retired) {
        assert state != State.HELD;
        if (!retired) timers.reopen();
        moveTo(retired ? State.RETIRED : State.FREE);
    }

    private void moveTo(State next) {
        assert state.leadsTo(next) : "P" + id + " cannot go from " + state + " to " + next;
        state = next;
    }

    /** Counts a dispatch. Returns true if the caller must now tell the watcher of a timer that was armed here. */
    boolean countDispatch() {
        dispatches++;

        if (!hasUnannouncedTimer) return false;
        hasUnannouncedTimer = false;
        return true;
    }

    long newGoroutineId(AtomicLong reservedIds) {
        if (idsLeft-- == 0) {
            lastId = reservedIds.getAndAdd(ID_BATCH);
            idsLeft = ID_BATCH - 1;
        }
        return ++lastId;
    }

    // Requests from other threads

    boolean hasRequests() {
        return (requests & ~(SCREEN | ADMIT_ANY)) != 0;
    }

    public boolean isRequested(int request) {
        return (requests & request) != 0;
    }

    public void request(int request) {
        REQUESTS.getAndBitwiseOr(this, request);
    }

    /** Asks it to run another P's due timers, and to take up to {@code count} of that P's goroutines. */
    public void requestHelpFor(Processor other, int count) {
        toHelp = other;
        helpCount = count;
        request(HELP);
    }

    /** Clears a request, and says whether it had been made. */
    public boolean take(int request) {
        return isRequested(request) && ((int) REQUESTS.getAndBitwiseAnd(this, ~request) & request) != 0;
    }

    // Local work

    boolean isGlobalQueuesTurn() {
        return slicesUntilGlobal <= 0;
    }

    /** Restarts the countdown to the next poll of the global queue. */
    void passGlobalQueuesTurn() {
        slicesUntilGlobal = GLOBAL_QUEUE_INTERVAL;
    }

    @Nullable
    Goroutine pollLocal() {
        Goroutine g = runQueue.pollNext();
        return g != null ? g : inNewSlice(runQueue.poll());
    }

    @Nullable
    Goroutine inNewSlice(@Nullable Goroutine g) {
        if (g != null) {
            slices++;
            slicesUntilGlobal--;
        }
        return g;
    }

    /** May miss a timer that fell due in the last few switches. */
    boolean hasDueTimers() {
        long deadline = timers.earliest();
        return deadline != NEVER && (deadline <= recentTime || (--clockCountdown <= 0 && deadline <= readClock()));
    }

    long readClock() {
        long now = clock.now();
        clockStride = now - recentTime < CLOCK_PRECISION_NANOS ? Math.min(2 * clockStride, MAX_CLOCK_STRIDE) : 1;
        clockCountdown = clockStride;
        recentTime = now;
        return now;
    }
}
