package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.sched.queue.Handles;
import dev.gosched.internal.sched.queue.LocalRunQueue;
import dev.gosched.internal.sched.queue.Padded;
import dev.gosched.internal.sched.queue.TimerHeap;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A P: the right to run goroutines, with the queue and timers that go with it. Plain fields belong to the M that
 * holds it, inside its gate; others may read them as hints.
 */
public final class Processor extends Padded {
    /** Request: a chain of {@code runnext} hand-offs has used up its slice. */
    static final int END_SLICE = 1;

    /** Request: hogs have waited long enough. */
    static final int HOG_TURN = 2;

    /** Request: the number of Ps has shrunk, and this one must stop. */
    static final int RETIRE = 4;

    /** Request: a G has lent this P to a due timer, and wants it back before the ring is served. */
    static final int LENT = 8;

    private static final VarHandle REQUESTS = Handles.field(MethodHandles.lookup(), "requests", int.class);
    private static final VarHandle DISPATCHES = Handles.field(MethodHandles.lookup(), "dispatches", long.class);

    // A prime, so that it falls in step with no pattern of the program's.
    private static final int GLOBAL_QUEUE_INTERVAL = 61;

    // Reading the clock costs a fifth of a switch, so a P that switches fast reads it less often.
    private static final int MAX_CLOCK_STRIDE = 64;
    private static final long CLOCK_PRECISION_NANOS = 20_000;

    private static final int ID_BATCH = 1024;

    final Scheduler scheduler;
    final LocalRunQueue<Goroutine> runQueue;
    final TimerHeap<Timeout> timers = new TimerHeap<>();
    final Pace pace = new Pace(this);
    final Retaker.Sample sample = new Retaker.Sample();
    private final int id;

    private volatile @Nullable Machine owner;
    private volatile int requests;

    /** Whether it is out of service. Written by whoever holds it. */
    volatile boolean retired = true;

    /** Time slices begun. A G from {@code runnext} inherits the slice of the one before. */
    long slices;

    @SuppressWarnings("UnusedVariable") // read through its handle
    private long dispatches;

    private int slicesUntilGlobal;

    /** A time that has passed. Sysmon refreshes it too, so that a due timer is noticed whatever the stride. */
    volatile long recentTime;

    private int clockStride = 1;
    private int clockCountdown;

    /** Whether a timer was armed that the watcher has not been told of. */
    boolean hasUnannouncedTimer;

    /** The turn of a hog that it last granted. */
    volatile HogQueue.@Nullable Turn turn;

    private long lastId;
    private int idsLeft;

    long spawned;
    long ended;
    long steals;

    /** Times that a running G has made another runnable. */
    int handOffs;

    Processor(Scheduler scheduler, int id) {
        this.scheduler = scheduler;
        this.id = id;
        this.runQueue = new LocalRunQueue<>(LocalRunQueue.CAPACITY, scheduler.global);
    }

    public int id() {
        return id;
    }

    public @Nullable Machine owner() {
        return owner;
    }

    /** Goroutines run so far, counting each resumption. While it stands still, one G has the P. */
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

    /** The same with {@code runnext}. */
    public int waiting() {
        return runQueue.size() + (runQueue.hasNext() ? 1 : 0);
    }

    public int pendingTimers() {
        return timers.size();
    }

    void handTo(@Nullable Machine m) {
        Machine previous = owner;
        if (m != null) {
            slices++;
            dispatches++;
            recentTime = scheduler.clock.now();
        }
        owner = m;
        pace.forget();
        SchedulerListener listener = scheduler.listener;
        if (listener != null && m != null) listener.acquired(m, this);
        else if (listener != null && previous != null) listener.released(previous, this);
    }

    /** True if there is a timer to announce. */
    boolean countDispatch() {
        dispatches++;
        if (!hasUnannouncedTimer) return false;
        hasUnannouncedTimer = false;
        return true;
    }

    long newGoroutineId() {
        if (idsLeft-- == 0) {
            lastId = scheduler.reserveIds(ID_BATCH);
            idsLeft = ID_BATCH - 1;
        }
        return ++lastId;
    }

    // Requests from other threads

    boolean hasRequests() {
        return requests != 0;
    }

    boolean isRequested(int request) {
        return (requests & request) != 0;
    }

    void request(int request) {
        REQUESTS.getAndBitwiseOr(this, request);
    }

    /** Clears a request, and says whether it had been made. */
    boolean take(int request) {
        return isRequested(request) && ((int) REQUESTS.getAndBitwiseAnd(this, ~request) & request) != 0;
    }

    // Local work

    boolean isGlobalQueuesTurn() {
        return slicesUntilGlobal <= 0;
    }

    /** Called when the global queue has had its turn, or had nothing to offer. */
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
        long now = scheduler.clock.now();
        clockStride = now - recentTime < CLOCK_PRECISION_NANOS ? Math.min(2 * clockStride, MAX_CLOCK_STRIDE) : 1;
        clockCountdown = clockStride;
        recentTime = now;
        return now;
    }
}
