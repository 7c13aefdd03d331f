package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Headroom;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.JvmtiThread;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.OsSlice;
import dev.gosched.internal.jvm.OsThread;
import dev.gosched.internal.sched.HogQueue.Hog;
import java.util.ArrayList;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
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

    private final Scheduler scheduler;
    private final Queue<Hog> requests = new ConcurrentLinkedQueue<>();
    private final JvmtiThread thread = new JvmtiThread("gosched-freezer", this);

    // Longest frozen first, which is nearly the order of their turns.
    private final ArrayList<Hog> frozen = new ArrayList<>();

    private volatile @Nullable Boolean available;
    private volatile boolean started;
    private volatile boolean connected;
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
            boolean safe = settings.sysmon() && settings.freeze() && !Jdk.isDebugged() && Management.usesG1();
            if (!started) available = safe; // a slow caller must not undo the JVM's refusal
        }
        return Boolean.TRUE.equals(available);
    }

    boolean isStarted() {
        return started;
    }

    boolean isConnected() {
        return connected;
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
        if (!started || !isAvailable()) return;
        hog.freezeRequested = true;
        reconsider(hog);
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

    @Override
    public void run() {
        try {
            thread.connect();
            OsSlice.FREEZER.request();
            connected = true;
        } catch (RuntimeException | Error refused) {
            available = false; // the statistics show it
            requests.clear();
            return;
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

    private void serve() {
        if (missedRequest) {
            missedRequest = false;
            for (int i = frozen.size() - 1; i >= 0; i--) settle(frozen.get(i));
        }
        Hog hog = requests.poll();
        if (hog != null) {
            if (frozen.isEmpty()) lastTurn = Clock.SYSTEM.now();
            settle(hog);
            return;
        }
        long patience = Math.max(STALL_NANOS, STALL_SLICES * scheduler.settings.slice());
        long untilStall = frozen.isEmpty() ? Long.MAX_VALUE : lastTurn + patience - Clock.SYSTEM.now();
        Thread.interrupted();
        if (untilStall > 0) LockSupport.parkNanos(untilStall);
        else nudge(frozen.get(0));
    }

    /**
     * Lets a hog run for a moment, so that all do in turn until the one with the lock has let go. Thawing them all at once
     * would leave too little processor time ever to freeze them again.
     */
    private void nudge(Hog hog) {
        thaw(hog);
        LockSupport.parkNanos(NUDGE_NANOS);
        settle(hog); // if this fails the hog runs on until its turn
    }

    private void settle(Hog hog) {
        busy = true;
        if (hog.isWaiting() && !hog.isFrozen()) tryFreeze(hog);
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
            token = thread.suspend(fiber.thread());
            if (token == 0 || !fiber.isMountedOn(m)) return;
            OsThread os = m.os;
            if (os != null) os.preferPromptness(false);
            frozen.add(hog);
            hog.suspension = token;
            frozenCount = frozen.size();
            timesFrozen++;
        } finally {
            if (!hog.isFrozen()) {
                if (token != 0) thread.resume(token);
                m.gate.endClaim();
            }
        }
    }

    @SuppressWarnings("NullAway") // a frozen hog has an M
    private void thaw(Hog hog) {
        thread.resume(hog.suspension);
        hog.suspension = 0;
        hog.machine.gate.endClaim();
        frozen.remove(hog);
        frozenCount = frozen.size();
    }
}
