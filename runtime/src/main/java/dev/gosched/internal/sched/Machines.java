package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.jvm.threads.Carrier;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A scheduler's Ms, which start on demand up to a limit. When none can be started, work waits for an M to come free.
 */
final class Machines {
    private final int limit;
    private final Set<Machine> live = ConcurrentHashMap.newKeySet();
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicInteger nextNumber = new AtomicInteger();

    Machines(int limit) {
        this.limit = limit;
    }

    int count() {
        return count.get();
    }

    Collection<Machine> all() {
        return Collections.unmodifiableSet(live);
    }

    /** How many more can be started. */
    int startable() {
        return ServiceThreads.canStart() ? limit - count.get() : 0;
    }

    /** Starts an M that holds the P. The idle protocol lets only one thread at a time call this. */
    boolean start(Scheduler scheduler, Processor p) {
        if (startable() <= 0) return false;
        count.incrementAndGet();
        boolean started = false;
        Carrier.pin(); // the caller is inside its gate, so it must not unmount
        try {
            started = ServiceThreads.tryStart(new Machine(scheduler, nextNumber.getAndIncrement(), p));
        } catch (VirtualMachineError noRoom) {
            // The caller's stack or the heap is full. Sysmon tries again.
        } finally {
            Carrier.unpin();
        }
        if (!started) count.decrementAndGet();
        return started;
    }

    void started(Machine m) {
        live.add(m);
    }

    void ended(Machine m) {
        count.decrementAndGet();
        live.remove(m);
    }
}
