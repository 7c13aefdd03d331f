package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Jdk.LANG;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static dev.gosched.internal.jvm.threads.VirtualThreads.*;

import dev.gosched.internal.jvm.Jdk;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;

/**
 * Our handle on a real virtual thread. It takes the place of the thread's own scheduling task, so the JDK passes it to
 * the scheduler whenever the thread becomes runnable, and a thread leads back to its handle.
 *
 * <p>A thread leaves its carrier either <em>directly</em>, through {@link #leave}, or through the JDK's own park and
 * yield. The carrier then <em>publishes</em> the stop by setting the state, as from PARKING to PARKED, after which
 * another carrier may claim the thread. The JDK's state field is always accurate, so interrupts and stack traces work.
 */
public abstract class VThread implements Runnable {

    // Seldom enough to cost nothing; see Mounter.leaveFromOwnFrame.
    private static final int OWN_FRAME_INTERVAL = 64;

    // Where the JDK's scheduling task, a bound method reference, keeps its thread. Found from the first one seen.
    private static volatile long taskThreadOffset;

    private final Thread thread;
    final Continuation continuation;
    private final boolean switchesDirectly;

    // Written by the thread itself; a carrier may read it between claiming the thread and publishing its stop.
    private boolean leftDirectly;

    private byte departures;

    /** Makes a thread whose code is {@link #run}. It inherits nothing from the caller. */
    @SuppressWarnings("this-escape")
    protected VThread(Executor scheduler, boolean switchesDirectly) {
        this.switchesDirectly = switchesDirectly;
        try {
            Object created = NEW.invokeExact((Object) scheduler, (Object) null, NO_INHERITED_LOCALS, (Object) this);
            thread = (Thread) created;
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
        continuation = attach();
    }

    /** Takes over a thread that other code made, given the task that starts it. It never switches directly. */
    @SuppressWarnings("this-escape")
    protected VThread(Runnable firstTask) {
        switchesDirectly = false;
        thread = threadOf(firstTask);
        continuation = attach();
    }

    /** Makes {@link #run} the code of a thread that was taken over, and returns what its code was. */
    protected final Runnable interpose() {
        return (Runnable) UNSAFE.getAndSetReference(UNSAFE.getReference(continuation, TARGET), TARGET_TASK, this);
    }

    /** The thread behind a task that the JDK submitted. */
    public static Thread threadOf(Runnable jdkTask) {
        if (taskThreadOffset == 0) taskThreadOffset = Jdk.offset(jdkTask.getClass(), "arg$1");
        return (Thread) UNSAFE.getReference(jdkTask, taskThreadOffset);
    }

    /** The JDK's task for a thread, out of the wrapper in which it was submitted. */
    public static Runnable unwrap(ForkJoinTask<?> submitted) {
        return (Runnable) UNSAFE.getReference(WRAPPER.cast(submitted), WRAPPED_TASK);
    }

    private Continuation attach() {
        UNSAFE.putReferenceRelease(thread, RUN_CONTINUATION, this);
        return (Continuation) UNSAFE.getReference(thread, CONTINUATION);
    }

    /** The handle of a thread, or null for a platform thread or a virtual thread of another scheduler. */
    public static @Nullable VThread of(Thread thread) {
        return thread.getClass() == TYPE && UNSAFE.getReference(thread, RUN_CONTINUATION) instanceof VThread handle
                ? handle
                : null;
    }

    /** The thread that a carrier has mounted, or is mounting or unmounting. Racy unless the carrier cannot switch. */
    public static @Nullable VThread on(Thread carrier) {
        Continuation c = LANG.getContinuation(carrier);
        while (c != null && c.getScope() != LANG.virtualThreadContinuationScope()) c = c.getParent();
        return c == null ? null : of((Thread) UNSAFE.getReference(UNSAFE.getReference(c, TARGET), TARGET_THREAD));
    }

    public final Thread thread() {
        return thread;
    }

    public final boolean switchesDirectly() {
        return switchesDirectly;
    }

    public final boolean leftDirectly() {
        return leftDirectly;
    }

    /** Whether it is a virtual thread that has been started but has not run yet. */
    public static boolean isFresh(Thread thread) {
        return thread.getClass() == TYPE && UNSAFE.getIntVolatile(thread, STATE) == STARTED;
    }

    /** Whether a carrier has the thread, from its claim until its stop is published. */
    static boolean isClaimed(Thread thread) {
        int state = UNSAFE.getIntVolatile(thread, STATE);
        return state == RUNNING || state == PARKING || state == YIELDING || Stacks.isMounted(thread);
    }

    /** Whether the thread has left in order to yield, and that is not published yet. */
    public final boolean isYielding() {
        return state() == YIELDING;
    }

    public final boolean hasYielded() {
        return state() == YIELDED;
    }

    /** Whether the thread is parked with no timeout, and off its carrier. */
    public final boolean isParked() {
        return state() == PARKED;
    }

    public final boolean isDone() {
        return continuation.isDone();
    }

    public final @Nullable Thread carrier() {
        return (Thread) UNSAFE.getReferenceVolatile(thread, CARRIER);
    }

    public final boolean isMountedOn(Thread carrier) {
        return carrier.equals(carrier());
    }

    // The carrier's side

    /**
     * Takes the right to run the thread, by moving it to RUNNING. Even a PARKED thread can be claimed, which saves its
     * waker an atomic operation. This fails if the thread is running or being inspected, as it may be if it was queued
     * twice.
     */
    public final boolean claim() {
        int state = state();
        boolean runnable = state == PARKED || state == YIELDED || state == UNPARKED || state == STARTED;
        if (!(runnable || state == UNBLOCKED) || !UNSAFE.compareAndSetInt(thread, STATE, state, RUNNING)) return false;
        if (state == UNPARKED || state == UNBLOCKED) consumeWakeUp(state == UNPARKED ? PARK_PERMIT : BLOCK_PERMIT);
        return true;
    }

    private void consumeWakeUp(long permit) {
        try {
            CANCEL_TIMEOUT.invokeExact((Object) thread);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
        UNSAFE.putBooleanVolatile(thread, permit, false);
    }

    /** Lets others claim a thread that left directly. True if it is runnable, and the caller must queue it. */
    public final boolean publishDirectStop(Thread carrier) {
        boolean parking = UNSAFE.getInt(thread, STATE) == PARKING;
        // Volatile store, then loads: mirrors unpark and interrupt, which set their flag and then look at the thread.
        UNSAFE.putIntVolatile(thread, STATE, parking ? PARKED : YIELDED);
        takeInterruptFrom(carrier);
        return !parking || (hasPermit() && UNSAFE.compareAndSetInt(thread, STATE, PARKED, UNPARKED));
    }

    /** Clears the thread's interrupt status from the carrier that it has left. Call it after a stop and a fence. */
    final void takeInterruptFrom(Thread carrier) {
        if (thread.isInterrupted() || UNSAFE.getBooleanVolatile(carrier, INTERRUPTED)) copyInterruptStatusTo(carrier);
    }

    /**
     * Lets the JDK finish with a thread that ended, or did not leave directly. It may take locks and submit the thread.
     *
     * @return true if there was no memory for its timeout, so that it wakes early and the caller must queue it
     */
    public final boolean publishJdkStop() {
        try {
            if (isDone()) {
                UNSAFE.putReference(continuation, STACK, null);
                AFTER_DONE.invokeExact((Object) thread);
            } else {
                AFTER_YIELD.invokeExact((Object) thread);
            }
            return false;
        } catch (OutOfMemoryError e) {
            return UNSAFE.compareAndSetInt(thread, STATE, TIMED_PARKING, UNPARKED)
                    || UNSAFE.compareAndSetInt(thread, STATE, TIMED_WAITING, UNBLOCKED);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        }
    }

    /** Makes a carrier's interrupt status that of this thread if it is mounted there, and clear if none is. */
    public final void copyInterruptStatusTo(Thread carrier) {
        synchronized (UNSAFE.getReference(thread, INTERRUPT_LOCK)) {
            try {
                if (isMountedOn(carrier)) {
                    if (thread.isInterrupted()) SET_INTERRUPT.invokeExact((Object) carrier);
                } else if (carrier.equals(Thread.currentThread())) {
                    CLEAR_INTERRUPT.invokeExact((Object) carrier);
                }
            } catch (Throwable e) {
                throw Jdk.unchecked(e);
            }
        }
    }

    // The thread's own side

    /** Whether a park would return at once, in which case the permit has been used up. */
    protected final boolean takesPermit() {
        if (!hasPermit()) return thread.isInterrupted();
        UNSAFE.putBooleanVolatile(thread, PARK_PERMIT, false);
        return true;
    }

    /**
     * False if the thread must leave through the JDK: an agent has changed that code, or a nested continuation is open.
     */
    protected final boolean mayLeaveDirectly() {
        return switchesDirectly && !Transitions.areAdvised() && LANG.getContinuation(Carrier.current()) == continuation;
    }

    protected final void beginPark() {
        UNSAFE.putIntRelease(thread, STATE, PARKING);
    }

    protected final void beginYield() {
        UNSAFE.putIntRelease(thread, STATE, YIELDING);
    }

    /**
     * Leaves the carrier directly, for the park or yield that has begun. False if the thread is pinned. This and its
     * callers are kept tiny so that they inline: each frame on the stack slows the switch.
     */
    protected final boolean leave() {
        leftDirectly = true;
        try {
            return ++departures % OWN_FRAME_INTERVAL == 0
                    ? Mounter.INSTANCE.leaveFromOwnFrame(thread)
                    : Mounter.INSTANCE.leave(thread);
        } catch (Throwable e) {
            throw Jdk.unchecked(e);
        } finally {
            leftDirectly = false;
        }
    }

    /** Cancels a park or yield for which the thread could not leave its carrier. */
    protected final void stay() {
        UNSAFE.putIntVolatile(thread, STATE, RUNNING);
    }

    /** Unparks the thread through the JDK, after a fence that makes the caller's earlier stores visible. */
    public final void unpark() {
        UNSAFE.fullFence();
        LockSupport.unpark(thread);
    }

    private int state() {
        return UNSAFE.getIntVolatile(thread, STATE);
    }

    private boolean hasPermit() {
        return UNSAFE.getBooleanVolatile(thread, PARK_PERMIT);
    }
}
