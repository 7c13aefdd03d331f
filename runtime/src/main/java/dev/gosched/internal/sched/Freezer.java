package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.JvmtiThread;
import dev.gosched.internal.sched.HogQueue.Hog;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.IdentityHashMap;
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
final class Freezer implements Runnable {
    // Hogs are owed a turn every slice. If none comes for this long, the scheduler needs a lock that a frozen one
    // holds.
    private static final long STALL_NANOS = 250_000_000;

    private final Settings settings;
    private final Queue<Hog> requests = new ConcurrentLinkedQueue<>();
    private final JvmtiThread thread = new JvmtiThread("gosched-freezer", this);
    private final IdentityHashMap<Hog, Long> suspensions = new IdentityHashMap<>();
    private volatile @Nullable Boolean available;
    private volatile boolean started;
    private volatile boolean busy;
    private volatile int frozenCount;
    private long lastThaw;
    private long restingUntil;

    Freezer(Settings settings) {
        this.settings = settings;
    }

    /**
     * Freezing is safe only under G1, which alone lets a collection go ahead while a thread is stopped in a JNI critical
     * section, and which alone makes every loop poll often enough.
     */
    boolean isAvailable() {
        Boolean known = available;
        if (known == null) available = known = settings.sysmon() && settings.freeze() && !Jdk.isDebugged() && usesG1();
        return known;
    }

    private static boolean usesG1() {
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            if (collector.getName().startsWith("G1 ")) return true;
        }
        return false;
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

    /** For sysmon alone. */
    void freeze(Hog hog) {
        if (!started) {
            thread.start();
            started = true;
        }
        hog.freezeRequested = true;
        reconsider(hog);
    }

    /** Has the hog frozen if it is waiting, and thawed if it is not. */
    void reconsider(Hog hog) {
        if (!Boolean.TRUE.equals(available)) return;
        requests.add(hog);
        LockSupport.unpark(thread);
    }

    @Override
    public void run() {
        try {
            thread.connect();
            rehearse();
        } catch (RuntimeException | LinkageError refused) {
            available = false; // the statistics show it
            requests.clear();
            return;
        }
        while (true) {
            try {
                serve();
            } catch (OutOfMemoryError e) {
                busy = false; // sysmon asks again
            }
        }
    }

    /** Links all that thawing needs, while no frozen thread can be holding a class loader's lock. */
    private void rehearse() {
        long token = thread.suspend(Thread.ofVirtual().unstarted(this));
        if (token != 0) thread.resume(token);
        thawAll();
    }

    private void serve() {
        Hog hog = requests.poll();
        long now = Clock.SYSTEM.now();
        if (suspensions.isEmpty()) lastThaw = now;
        if (now - lastThaw > Math.max(STALL_NANOS, 4 * settings.slice())) {
            thawAll();
            restingUntil = now + STALL_NANOS;
        }
        if (hog == null) {
            Thread.interrupted();
            LockSupport.parkNanos(suspensions.isEmpty() ? Long.MAX_VALUE : STALL_NANOS);
            return;
        }
        busy = true;
        if (hog.isWaiting() && !hog.frozen && now >= restingUntil) tryFreeze(hog);
        if (!hog.isWaiting() && hog.frozen) thaw(hog);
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
            suspensions.put(hog, token);
            frozenCount = suspensions.size();
            hog.frozen = true;
        } finally {
            if (!hog.frozen) {
                if (token != 0) thread.resume(token);
                m.gate.endClaim();
            }
        }
    }

    private void thaw(Hog hog) {
        Long token = suspensions.remove(hog);
        if (token == null || hog.machine == null) return;
        thread.resume(token);
        hog.frozen = false;
        hog.machine.gate.endClaim();
        frozenCount = suspensions.size();
        lastThaw = Clock.SYSTEM.now();
    }

    private void thawAll() {
        for (Hog hog : suspensions.keySet().toArray(new Hog[0])) thaw(hog);
    }
}
