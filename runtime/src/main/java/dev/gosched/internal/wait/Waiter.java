package dev.gosched.internal.wait;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.queue.Handles;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Timeout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The state of one thread's wait, for any kind of thread. A wait in a single queue uses the waiter itself as the node,
 * and a select uses one node for each case. A fiber reuses its waiter, so blocking allocates nothing.
 *
 * <p>Spurious wake-ups are harmless, because the thread parks again until {@code outcome} is set.
 */
public final class Waiter extends WaitNode {
    private static final VarHandle OUTCOME = Handles.field(MethodHandles.lookup(), "outcome", int.class);
    private static final WaitReason[] REASONS = WaitReason.values();
    private static final WaitNode[] NO_NODES = {};

    // Any other outcome is the index of the node that was completed.
    private static final int WAITING = -1;
    private static final int CLAIMED = -2;
    private static final int ABANDONED = -3;

    private static final int MAX_KEPT_NODES = 128;

    // Parking a platform thread costs some microseconds, in which an answer often arrives.
    private static final int PLATFORM_SPINS = 128;

    // Long enough for a partner that is parked to wake and answer. One that fails costs each later park under 1 µs.
    private static final long LONG_SPIN_NANOS = 50_000;
    private static final int PARKS_AFTER_FAILED_SPIN = 64;

    // Racy, since a lost update only moves the next long spin.
    private static int parksUntilLongSpin;

    private final Thread thread;
    private final @Nullable Fiber fiber;
    private volatile int outcome = ABANDONED;
    private byte reason; // an ordinal, since storing a reference costs a collector's barrier
    private WaitNode[] nodes = NO_NODES;
    private @Nullable Alarm alarm;

    Waiter(Thread thread, @Nullable Fiber fiber) {
        super(null, 0);
        this.thread = thread;
        this.fiber = fiber;
    }

    /** The calling thread's waiter, which must not be in use. */
    public static Waiter ofCaller() {
        Fiber fiber = Fiber.current();
        if (fiber == null) return new Waiter(Thread.currentThread(), null);
        if (fiber.waiter instanceof Waiter kept) return kept;
        Waiter first = new Waiter(fiber.thread(), fiber);
        VarHandle.releaseFence(); // observers read the field without a barrier
        fiber.waiter = first;
        return first;
    }

    /** The fiber's waiter, or a blank one if it has never waited. For observers. */
    public static Waiter of(Fiber fiber) {
        return fiber.waiter instanceof Waiter kept ? kept : new Waiter(fiber.thread(), fiber);
    }

    /** Begins a wait, before any of its nodes is queued. */
    @SuppressWarnings("EnumOrdinal")
    public Waiter begin(WaitReason reason) {
        this.reason = (byte) reason.ordinal();
        OUTCOME.setRelease(this, WAITING);
        return this;
    }

    /** Sleeps. Returns false if the thread was interrupted. */
    public static boolean sleep(long nanos) {
        StackRoom.check();
        Waiter waiter = ofCaller().begin(WaitReason.SLEEP);
        try {
            return waiter.parkUntil(Caller.clock().after(nanos), true);
        } finally {
            OUTCOME.setRelease(waiter, ABANDONED);
        }
    }

    /** What it waits for, or null if it does not wait. For observers. */
    public @Nullable WaitReason reason() {
        return outcome == WAITING ? REASONS[reason] : null;
    }

    /** What its latest wait was for. For observers. */
    public WaitReason lastReason() {
        return REASONS[reason];
    }

    /** Whether its wait has a deadline that is still to come. For observers. */
    public boolean isTimed() {
        Alarm current = alarm;
        return current != null && current.isArmed();
    }

    // For a select

    /** Returns at least {@code count} nodes. Completing one sets the outcome to its index. */
    public WaitNode[] nodes(int count) {
        if (count <= nodes.length) return nodes;
        WaitNode[] more = Arrays.copyOf(nodes, count);
        for (int i = nodes.length; i < count; i++) more[i] = new WaitNode(this, i);
        if (count <= MAX_KEPT_NODES) nodes = more;
        return more;
    }

    /**
     * Parks until one of the nodes is completed.
     *
     * @return its index, or a negative number if an interrupt came first, after which none can be claimed
     */
    public int awaitAny() {
        return completesInOnePark() ? outcome : awaitAnySlowly();
    }

    private int awaitAnySlowly() {
        try {
            if (await(NEVER, true)) return outcome;
        } catch (VirtualMachineError cannotPark) {
            if (OUTCOME.compareAndSet(this, WAITING, ABANDONED)) throw cannotPark;
        }
        if (!OUTCOME.compareAndSet(this, WAITING, ABANDONED)) await(NEVER, false);
        return outcome;
    }

    // For wakers

    /**
     * Decides the wait. With one queue, its lock is enough. The wakers of a select hold different locks, so they use a
     * CAS.
     */
    boolean claim(WaitNode node) {
        return node == this || OUTCOME.compareAndSet(this, WAITING, CLAIMED);
    }

    void finish(int index) {
        OUTCOME.setRelease(this, index); // publishes the node's item
        wake();
    }

    private void wake() {
        if (fiber != null) {
            fiber.wake();
        } else {
            VarHandle.fullFence();
            LockSupport.unpark(thread);
        }
    }

    // For the waiting thread

    /** Ends the wait, once the waiter has left its only queue without being claimed. */
    public void abandon() {
        item = null;
        OUTCOME.setRelease(this, ABANDONED);
    }

    /** True if it was completed. */
    boolean await(long deadline, boolean interruptible) {
        parkUntil(deadline, interruptible);
        return outcome >= 0;
    }

    /**
     * The fast path: parks once, which completes most waits. It must have no loop. If a million goroutines parked in a
     * loop before any woke, the JIT compiler would treat the loop's exit as unreachable, and each would wake into the
     * interpreter.
     */
    boolean completesInOnePark() {
        if (fiber != null && outcome < 0 && !fiber.isDirected()) fiber.park();
        return outcome >= 0;
    }

    /** Parks until there is an outcome. True if the deadline came first. */
    private boolean parkUntil(long deadline, boolean interruptible) {
        if (!thread.isVirtual() && deadline == NEVER) spin();
        Alarm timer = deadline == NEVER || fiber == null ? null : setAlarm(fiber.scheduler(), deadline);
        boolean interrupted = false;
        try {
            while (outcome < 0) {
                if (thread.isInterrupted()) {
                    if (interruptible) return false;
                    interrupted = Thread.interrupted();
                }
                if (fiber != null) fiber.park();
                else if (deadline == NEVER) LockSupport.park(this); // the deadlock watch reads the blocker
                else LockSupport.parkNanos(deadline - Clock.SYSTEM.now());
                if (deadline != NEVER && outcome < 0 && hasPassed(timer, deadline)) return true;
            }
            return false;
        } finally {
            if (timer != null) timer.disarm();
            if (interrupted) thread.interrupt();
        }
    }

    /**
     * Two threads that answer each other go on parking once they have begun to, since each takes longer to wake than the
     * other spins. A long spin now and then ends that.
     */
    private void spin() {
        for (int i = 0; i < PLATFORM_SPINS && outcome < 0; i++) Thread.onSpinWait();
        if (outcome >= 0 || parksUntilLongSpin-- > 0) return;
        long end = Clock.SYSTEM.after(LONG_SPIN_NANOS);
        while (outcome < 0 && Clock.SYSTEM.now() < end) Thread.onSpinWait();
        parksUntilLongSpin = outcome < 0 ? PARKS_AFTER_FAILED_SPIN : 0;
    }

    private static boolean hasPassed(@Nullable Alarm timer, long deadline) {
        return (timer != null && timer.rangAt >= deadline) || Caller.clock().now() >= deadline;
    }

    private Alarm setAlarm(Scheduler scheduler, long deadline) {
        if (alarm == null) alarm = new Alarm();
        alarm.armBeforeParking(scheduler, deadline);
        return alarm;
    }

    private final class Alarm extends Timeout {
        private static final VarHandle RANG_AT = Handles.field(MethodHandles.lookup(), "rangAt", long.class);

        // Saves the woken thread from reading the clock.
        private volatile long rangAt;

        @Override
        public void fire(long now) {
            RANG_AT.setRelease(this, now);
            wake();
        }

        boolean isArmed() {
            return isInHeap();
        }
    }
}
