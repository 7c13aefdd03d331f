package dev.gosched.testkit;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.internal.adopt.JdkPool;
import dev.gosched.internal.jvm.Launch;
import dev.gosched.internal.jvm.threads.MonitorWaits;
import dev.gosched.internal.jvm.threads.VThread;
import dev.gosched.internal.queue.TimerHeap;
import dev.gosched.internal.sched.Director;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One run of a body under one seed. Its M takes a step at a time, while the thread that started it watches the time. */
final class Trial extends Director implements Thread.UncaughtExceptionHandler {
    private static final boolean DEBUGGED = Launch.isDebugged();

    // Real time for an outside thread to show itself, before goroutines that wait in the JDK count as deadlocked.
    private static final long OUTSIDE_GRACE_NANOS = 250_000_000;
    private static final long OUTSIDE_POLL_NANOS = 100_000;

    // Real time for the M to answer a request to stop.
    private static final long STOP_GRACE_MILLIS = 1000;

    // Steps that each goroutine of a failed trial gets in which to unwind.
    private static final int UNWINDING_ROUNDS = 1000;

    private record Problem(String description, @Nullable Throwable cause) {}

    private record Report(Object subject, Runnable action) {}

    private final int seed;
    private final VirtualClock clock;
    private final AtomicReference<@Nullable Problem> problem = new AtomicReference<>();
    private final CountDownLatch finished = new CountDownLatch(1);

    /** Why the watching thread wants the trial to end. */
    private volatile @Nullable String stopReason;

    private volatile @Nullable Goroutine running;

    // The rest belongs to the M and its goroutines.

    /** Of goroutines and due timers, so that a timer can lose a race to a goroutine that woke at the same instant. */
    private final Interleaving<Object> order;

    private final Set<Goroutine> live = new LinkedHashSet<>();
    private final List<Goroutine> arrivals = new ArrayList<>();
    private final List<Report> lastReports = new ArrayList<>();
    private @Nullable Chan<Boolean> idleSignal;
    private boolean bodyReturned;
    private boolean unwinding;

    Trial(int seed) {
        this(seed, new VirtualClock(), new SplittableRandom(seed));
    }

    private Trial(int seed, VirtualClock clock, SplittableRandom random) {
        super(clock, random.nextLong(), JdkPool::new);
        this.seed = seed;
        this.clock = clock;
        this.order = new Interleaving<>(random);
    }

    VirtualClock clock() {
        return clock;
    }

    // On the watching thread

    void run(Body body, Duration timeout) {
        start(new ScopedGoroutine(Scope.ROOT) {
            @Override
            protected void runBody() throws Throwable {
                body.run();
                bodyReturned = true;
            }
        });
        try {
            long nanos = DEBUGGED ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout);
            if (!finished.await(nanos, TimeUnit.NANOSECONDS))
                stop("not finished after " + timeout.toMillis() + " ms of real time");
        } catch (InterruptedException e) {
            throw cancel();
        }
        Problem found = problem.get();
        if (found != null) throw new SimulationFailure(seed, found.description, found.cause);
    }

    private CancellationException cancel() {
        try {
            stop("interrupted");
        } catch (InterruptedException again) {
            // The M has been told, and ends by itself.
        }
        Thread.currentThread().interrupt();
        Problem found = problem.get();
        return new CancellationException("seed " + seed + ": " + (found == null ? "interrupted" : found.description));
    }

    private void stop(String reason) throws InterruptedException {
        stopReason = reason;
        if (finished.await(STOP_GRACE_MILLIS, TimeUnit.MILLISECONDS)) return;
        Goroutine stuck = running;
        Fiber fiber = stuck == null ? null : Fiber.of(stuck);
        if (stuck == null || fiber == null) {
            fail(reason, null);
            return;
        }
        fail(
                reason + ": a goroutine spins, or holds its thread in a call, and reaches no switch point"
                        + Stacks.of(List.of(stuck), _ -> true),
                null);
        fiber.thread().interrupt();
        if (!finished.await(STOP_GRACE_MILLIS, TimeUnit.MILLISECONDS)) {
            problem.updateAndGet(found -> found == null
                    ? null
                    : new Problem(
                            found.description
                                    + "\n\nA goroutine ignores interrupts, so its daemon thread is still running.",
                            found.cause));
        }
    }

    // On a goroutine

    void awaitIdle() {
        if (idleSignal != null) throw new IllegalStateException("two goroutines are in awaitIdle() at once");
        Chan<Boolean> signal = Chan.buffered(1);
        idleSignal = signal;
        try {
            signal.receive();
        } finally {
            idleSignal = null;
        }
    }

    @Override
    protected void beforePark() {
        if (unwinding) throw new Unwind();
    }

    @Override
    public void reportAtEnd(Object subject, Runnable report) {
        lastReports.add(new Report(subject, report));
    }

    // On the M

    @Override
    protected void direct() {
        try {
            while (problem.get() == null && advance()) {
                String reason = stopReason;
                if (reason != null) failWithStacks(reason + ", at " + clock.instant() + " in virtual time");
            }
            unwind();
            Thread.currentThread().setUncaughtExceptionHandler(this);
            for (Report report : lastReports) report.action.run();
        } catch (RuntimeException | Error broken) {
            fail("the simulation itself failed: " + broken, broken);
        } finally {
            finished.countDown();
        }
    }

    /** Does the next thing there is to do. False if there is none. */
    private boolean advance() {
        admitGoroutines();
        for (TimerHeap.Entry due; (due = pollDueTimer()) != null; ) order.add(due);
        switch (order.next()) {
            case Goroutine g -> resume(g);
            case TimerHeap.Entry timer -> {
                order.forget(timer);
                fire(timer);
            }
            case null, default -> {
                return resolveStandstill();
            }
        }
        return true;
    }

    private void admitGoroutines() {
        settle();
        for (Goroutine g; (g = pollReady()) != null; ) arrivals.add(g);
        arrivals.sort(Comparator.comparingLong(Goroutine::id)); // those woken by a monitor come at any point
        for (Goroutine g : arrivals) {
            Fiber fiber = Fiber.of(g);
            if (fiber == null || VThread.isFresh(fiber.thread())) live.add(g);
            order.add(g);
        }
        arrivals.clear();
    }

    private void resume(Goroutine g) {
        running = g;
        step(g);
        running = null;
    }

    private boolean resolveStandstill() {
        if (idleSignal != null) {
            idleSignal.trySend(true);
            return true;
        }
        if (live.isEmpty()) return false;
        if (!bodyReturned && hasTimers()) {
            clock.jumpTo(nextDeadline());
            return true;
        }
        if (awaitOutside()) return true;
        failWithStacks(
                bodyReturned
                        ? "the test returned and left goroutines behind"
                        : "deadlock: every goroutine is blocked and no timer is pending."
                                + " A simulation does not wait for I/O or for outside threads");
        return false;
    }

    /** Whether a goroutine became ready after all, as one does that waited for a logger's lock. */
    private boolean awaitOutside() {
        if (live.stream().allMatch(g -> Stacks.waitReason(g) != null)) return false;
        long end = System.nanoTime() + OUTSIDE_GRACE_NANOS;
        while (order.readyCount() == 0 && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(OUTSIDE_POLL_NANOS);
            admitGoroutines();
        }
        return order.readyCount() > 0;
    }

    /** Ends the goroutines that are left, through their {@code finally} blocks if they let it. */
    private void unwind() {
        unwinding = true;
        for (int round = 0; round < UNWINDING_ROUNDS && !live.isEmpty(); round++) {
            admitGoroutines();
            live.removeIf(g -> Fiber.of(g) == null);
            live.forEach(this::dislodge);
            if (!runEachOnce()) break;
        }

        live.forEach(g -> Scope.setHidden(g, true));
    }

    /** One that waits in gosched parks again, and so meets {@link Unwind}, which unlike an interrupt nobody expects. */
    private void dislodge(Goroutine g) {
        Fiber fiber = Fiber.of(g);
        if (fiber == null || order.isReady(g)) return;
        if (Stacks.waitReason(g) != null) fiber.unpark();
        else fiber.thread().interrupt();
    }

    private boolean runEachOnce() {
        admitGoroutines();
        boolean any = order.readyCount() > 0;
        for (Object next; (next = order.next()) != null; ) {
            if (next instanceof Goroutine g && Fiber.of(g) != null) resume(g);
        }
        return any;
    }

    // What the scheduler reports

    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {
        if (Director.current() == this || MonitorWaits.callerIsUnblocker() || Stacks.awaitsJdkLock(g)) return;
        // The M adds the stacks. Taking one here would queue the goroutine again.
        stopReason = "goroutine " + g.id() + " was woken from outside the simulation, by " + Thread.currentThread()
                + ". No seed can replay I/O or another thread";
    }

    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        Fiber fiber = Fiber.of(g);
        if (fiber != null && fiber.thread().getUncaughtExceptionHandler() instanceof ThreadGroup) {
            fiber.thread().setUncaughtExceptionHandler(this);
        }
    }

    @Override
    public void stopped(Machine m, Goroutine g, Stop why) {
        if (why != Stop.ENDED) return;
        live.remove(g);
        order.forget(g);
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        fail(thrown.toString(), thrown);
    }

    private void failWithStacks(String description) {
        admitGoroutines();
        fail(description + Stacks.of(live, order::isReady), null);
    }

    /** Only the first failure counts, since the unwinding causes others. */
    private void fail(String description, @Nullable Throwable cause) {
        problem.compareAndSet(null, new Problem(description, cause));
    }

    /** Of the one kind that gosched's waits let through, having left their queues. */
    private static final class Unwind extends VirtualMachineError {
        Unwind() {
            super("the simulation has failed, and is ending its goroutines");
        }
    }
}
