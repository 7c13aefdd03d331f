package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.Headroom;
import dev.gosched.internal.jvm.Jvmti;
import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.OsThread;
import dev.gosched.internal.jvm.Stacks;
import dev.gosched.internal.jvm.Transitions;
import dev.gosched.internal.sched.HogQueue.Hog;
import java.util.ArrayList;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Stops hogs where they are, on their Ms, and starts them again. It has a thread of its own, started for the first hog,
 * because a suspension waits for the hog to get a core and sysmon must not.
 *
 * <p>It holds the claim on an M's gate from before it suspends the G until after it has resumed it. So the G is in no
 * scheduler code, and cannot switch away and leave the suspension to land on another.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the counts have one writer
final class Freezer implements Runnable {
    // Hogs are owed a turn every slice. If none comes for this long, the scheduler may need a lock that a frozen one
    // holds, such as a class loader's.
    private static final long STALL_NANOS = 100_000_000;
    private static final int STALL_SLICES = 4;

    private static final long NUDGE_NANOS = 1_000_000;
    private static final long RETRY_NANOS = 1_000_000_000;
    private static final long MAX_POLL_NANOS = 1_000_000;
    private static final int MAX_STOPPERS = 64;

    private final Scheduler scheduler;
    private final Queue<Hog> requests = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Jvmti.Connector("gosched-freezer", this);
    // A hog may take long to poll, so each is waited for by a thread of its own.
    private @Nullable Executor stoppers;
    private volatile @Nullable Jvmti jvmti;

    // Longest frozen first, which is nearly the order of their turns.
    private final ArrayList<Hog> frozen = new ArrayList<>();

    private volatile @Nullable Boolean available;
    private volatile boolean started;
    private volatile boolean refused;

    private volatile boolean busy;
    private volatile boolean missedRequest;
    private volatile int frozenCount;
    private volatile long timesFrozen;
    private volatile long lastTurn;

    Freezer(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /**
     * Freezing is safe only under G1, which alone lets a collection go ahead while a thread is stopped in a JNI critical
     * section, and which alone makes every loop poll often enough.
     */
    boolean isAvailable() {
        if (available == null && Headroom.allowsNewClasses()) {
            Settings settings = scheduler.settings;
            boolean safe =
                    settings.sysmon() && settings.freeze() && !Launch.hasNativeAgent("jdwp") && Management.usesG1();
            available = safe;
        }
        return Boolean.TRUE.equals(available) && !refused && !Transitions.areAdvised();
    }

    boolean isStarted() {
        return started;
    }

    /** Whether it is in a call to JVMTI, which holds up every JDK mount and so makes Ms look blocked. */
    boolean isBusy() {
        return busy;
    }

    int frozenCount() {
        return frozenCount;
    }

    long timesFrozen() {
        return timesFrozen;
    }

    /** For sysmon alone, which asks again if nothing comes of it. */
    void freeze(Hog hog) {
        if (!started) started = scheduler.machines.tryStart(thread);
        if (jvmti == null || stoppers == null || !isAvailable()) return;
        hog.freezeRequested = true;
        stoppers.execute(() -> stop(hog));
    }

    /** Mirrors {@link #freeze}: the hog has stopped waiting, so either this sees the request or the freezer sees that. */
    void resumed(Hog hog) {
        lastTurn = Clock.SYSTEM.now();
        if (hog.freezeRequested) reconsider(hog);
    }

    /** Has the hog frozen if it is waiting, and thawed if it is not. */
    private void reconsider(Hog hog) {
        try {
            requests.add(hog);
        } catch (OutOfMemoryError e) {
            missedRequest = true;
        }
        LockSupport.unpark(thread);
    }

    /** Suspending a hog holds up every switch until it polls, which one in an intrinsic may not do for a long time. */
    private void stop(Hog hog) {
        try {
            Machine m = Objects.requireNonNull(hog.machine);
            OsThread os = Objects.requireNonNull(m.os);
            hog.freezeAt = NEVER;
            long before = os.cpuTime();
            Stacks.awaitPoll(m);
            Stacks.awaitPoll(m);
            long used = os.cpuTime() - before;
            hog.freezeAt = scheduler.clock.after(Math.max(scheduler.settings.slice(), 20 * used));
            if (used <= MAX_POLL_NANOS) settle(hog, true);
        } catch (OutOfMemoryError e) {
            hog.freezeAt = 0;
        }
    }

    @Override
    public void run() {
        while (jvmti == null) {
            try {
                if (Headroom.allowsNewClasses()) connect();
            } catch (ReflectiveOperationException | RuntimeException | Error notNow) {
                refused = true; // the statistics show it
            }
            if (jvmti == null) LockSupport.parkNanos(RETRY_NANOS);
        }
        while (true) {
            try {
                serve();
            } catch (OutOfMemoryError e) {
                busy = false;
                missedRequest = true;
            }
        }
    }

    private void connect() throws ReflectiveOperationException {
        stoppers = new ThreadPoolExecutor(
                0,
                MAX_STOPPERS,
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> Carrier.newServiceThread("gosched-stopper", task),
                new ThreadPoolExecutor.DiscardPolicy());
        jvmti = Jvmti.connect();
        refused = false;
    }

    private void serve() {
        for (Hog hog; (hog = requests.poll()) != null; ) settle(hog, false);
        long patience = Math.max(STALL_NANOS, STALL_SLICES * scheduler.settings.slice());
        if (missedRequest) settleAll();
        long untilStall = frozenCount == 0 ? STALL_NANOS : lastTurn + patience - Clock.SYSTEM.now();
        Thread.interrupted();
        if (untilStall > 0) LockSupport.parkNanos(untilStall);
        else nudge();
    }

    private synchronized void settleAll() {
        missedRequest = false;
        for (int i = frozen.size() - 1; i >= 0; i--) settle(frozen.get(i), false);
    }

    /**
     * Lets a hog run for a moment, so that all do in turn until the one with the lock has let go. Thawing them all at once
     * would leave too little processor time ever to freeze them again.
     */
    private synchronized void nudge() {
        if (frozen.isEmpty()) return;
        Hog hog = frozen.getFirst();
        thaw(hog);
        LockSupport.parkNanos(NUDGE_NANOS);
        stop(hog); // if this fails the hog runs on until its turn
    }

    private synchronized void settle(Hog hog, boolean mayFreeze) {
        busy = true;
        if (frozen.isEmpty()) lastTurn = Clock.SYSTEM.now();
        if (mayFreeze && hog.isWaiting() && !hog.isFrozen()) tryFreeze(hog);
        if (!hog.isWaiting() && hog.isFrozen()) thaw(hog);
        busy = false;
    }

    private void tryFreeze(Hog hog) {
        Machine m = hog.machine;
        if (m == null || !m.gate.tryClaim()) return;
        long token = 0;
        try {
            Fiber fiber = m.mounted();
            if (fiber == null || !hog.isWaiting()) return;
            token = Objects.requireNonNull(jvmti).suspend(fiber.thread());
            if (token == 0 || !fiber.isMountedOn(m)) return;

            frozen.add(hog);
            hog.suspension = token;
            frozenCount = frozen.size();
            timesFrozen++;
        } finally {
            if (!hog.isFrozen()) {
                if (token != 0) Objects.requireNonNull(jvmti).resume(token);
                m.gate.endClaim();
            }
        }
    }

    @SuppressWarnings("NullAway") // a frozen hog has an M
    private void thaw(Hog hog) {
        Objects.requireNonNull(jvmti).resume(hog.suspension);
        hog.suspension = 0;
        hog.machine.gate.endClaim();
        frozen.remove(hog);
        frozenCount = frozen.size();
    }
}
