package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Carrier;
import dev.gosched.internal.jvm.DumpEntries;
import dev.gosched.internal.jvm.HeldLocks;
import dev.gosched.internal.jvm.JvmtiThread;
import dev.gosched.internal.jvm.UnmountedHold;
import dev.gosched.internal.jvm.VThread;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Goroutines' threads for the JDK's thread dump, each held still until the next is asked for.
 *
 * <p>JDK 25 crashes if a virtual thread mounts or unmounts while that dump reads its stack. It guards against this only
 * when JVMTI is in use, and never against a direct switch.
 */
final class StillThreads extends Spliterators.AbstractSpliterator<Thread> {
    // Frees the thread if the dump was abandoned, or is waiting for its disk.
    private static final long LEASE_SECONDS = 1;

    // About a tenth of a second, after which a thread is left out.
    private static final int MAX_ATTEMPTS = 1_000;

    private final Iterator<Fiber> fibers;
    private CompletableFuture<Boolean> lease = new CompletableFuture<>();

    private StillThreads(List<Fiber> fibers) {
        super(Long.MAX_VALUE, NONNULL);
        this.fibers = fibers.iterator();
    }

    static Stream<Thread> of(List<Fiber> fibers) {
        JvmtiThread.guardTransitions();
        return StreamSupport.stream(new StillThreads(fibers), false);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public boolean tryAdvance(Consumer<? super Thread> action) {
        lease.complete(true);
        while (fibers.hasNext()) {
            Fiber fiber = fibers.next();
            Runnable release = hold(fiber);
            if (release == null) continue;
            lease = new CompletableFuture<Boolean>().completeOnTimeout(false, LEASE_SECONDS, TimeUnit.SECONDS);
            lease.thenRun(release);
            action.accept(fiber.thread());
            return true;
        }
        return false;
    }

    /** Reads a thread for the dump. An adopted one is listed by the JDK, and so is not being held yet. */
    static @Nullable Object dumpEntryOf(Thread thread) {
        if (VThread.isFresh(thread)) return null; // it has no stack to show, and may be adopted at any moment
        Fiber fiber = Fiber.of(thread);
        if (fiber == null || !fiber.isAdopted() || HeldLocks.isHolding(thread)) return DumpEntries.read(thread);
        Runnable release = hold(fiber);
        try {
            return release == null ? null : DumpEntries.read(thread);
        } finally {
            if (release != null) release.run();
        }
    }

    /** Returns what ends the hold, or null if the fiber runs no goroutine. */
    private static @Nullable Runnable hold(Fiber fiber) {
        if (fiber == Fiber.current()) return () -> {};
        for (int attempts = 0; attempts < MAX_ATTEMPTS && !fiber.isIdle() && !fiber.isDone(); attempts++) {
            Runnable release =
                    fiber.carrier() instanceof Machine m ? holdOn(m, fiber) : UnmountedHold.tryHold(fiber.thread());
            if (release != null) return release;
            Carrier.backOff(attempts);
        }
        return null;
    }

    /** The thread may still leave the JDK's way, but the M then waits at the gate before it can run anywhere else. */
    private static @Nullable Runnable holdOn(Machine m, Fiber fiber) {
        Runnable release = m.gate::endHold;
        if (m == Machine.current() || !m.gate.tryHold()) return null;
        if (fiber.isMountedOn(m)) return release;
        release.run();
        return null;
    }
}
