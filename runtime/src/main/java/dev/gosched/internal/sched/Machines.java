package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A scheduler's Ms. Starts them on demand, up to the limit, and takes a refusal by the OS in its stride. */
public final class Machines {
    // Each refusal is slow, and the JVM prints a warning about it.
    private static final long RETRY_AFTER_REFUSAL_NANOS = 500_000_000;

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final Scheduler scheduler;
    private final Set<Machine> live = ConcurrentHashMap.newKeySet();
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicInteger nextNumber = new AtomicInteger();
    private volatile long refusedUntil;

    Machines(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public int count() {
        return count.get();
    }

    public Collection<Machine> all() {
        return Collections.unmodifiableSet(live);
    }

    boolean canStart() {
        return count.get() < scheduler.settings.maxThreads() && Clock.SYSTEM.now() >= refusedUntil;
    }

    /** Starts an M that holds the P. Only one thread at a time gets here, as the sole spinner. */
    boolean start(Processor p) {
        if (!canStart()) return false;
        count.incrementAndGet();
        boolean started = false;
        Carrier.pin(); // the caller is inside its gate
        try {
            started = tryStart(new Machine(scheduler, nextNumber.getAndIncrement(), p));
        } catch (VirtualMachineError noRoom) {
            // The caller's stack or the heap is full. Sysmon tries again.
        } finally {
            Carrier.unpin();
        }
        if (!started) count.decrementAndGet();
        return started;
    }

    /** Starts any thread of the scheduler's. False if the OS refuses it, or has lately refused another. */
    boolean tryStart(Thread thread) {
        if (Clock.SYSTEM.now() < refusedUntil) return false;
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError refused) {
            refusedUntil = Clock.SYSTEM.after(RETRY_AFTER_REFUSAL_NANOS);
            return false;
        }
    }

    /** Called by the M while it is still the sole spinner, so before the next one starts. */
    void started(Machine m) {
        live.add(m);
        if (count.get() < Math.min(scheduler.procs(), CORES)) Spacers.follow(m);
    }

    void ended(Machine m) {
        count.decrementAndGet();
        live.remove(m);
        scheduler.idle.lookAgain(); // work may have found no M to be had just now
    }
}
