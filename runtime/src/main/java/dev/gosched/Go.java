package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.jvm.Requirements;
import dev.gosched.internal.jvm.StackRoom;
import dev.gosched.internal.sched.Caller;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.ThreadLock;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.Supervised;
import dev.gosched.internal.wait.Interrupts;
import dev.gosched.internal.wait.WaitReason;
import dev.gosched.internal.wait.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Go's keywords and runtime functions, for {@code import static dev.gosched.Go.*}.
 *
 * <p>Everything here works on any thread: a goroutine, a platform thread or a plain virtual thread. An operation that is
 * ready succeeds whatever the interrupt status. An interrupt ends one that is blocked with a
 * {@link CancellationException} and leaves the status set; the operation has then had no effect.
 */
public final class Go {

    private Go() {}

    // Goroutines

    /**
     * Starts a goroutine, which belongs to the caller's {@link #run} if there is one. It inherits nothing else: no thread
     * locals, scoped values or context class loader; see {@link #propagate}. Goroutines never keep the JVM alive.
     */
    public static void go(Body body) {
        spawn(body, Propagation.around(body));
    }

    /** The same as {@link #go(Body)}, with a name for its thread, which dumps, traces and uncaught failures show. */
    public static void go(String name, Body body) {
        spawn(body, new NamedBody(name, Propagation.around(body)));
    }

    private static void spawn(Body body, Body carried) {
        Assembly.current()
                .spawn(
                        body instanceof Supervised supervised
                                ? new SupervisedGoroutine(Scope.current(), carried, supervised)
                                : new BodyGoroutine(Scope.current(), carried));
    }

    /** Starts a goroutine that belongs to no {@link #run}. Its failure goes to the uncaught-exception handler. */
    public static void goDetached(Body body) {
        Assembly.current().spawn(new BodyGoroutine(Scope.ROOT, Propagation.around(body)));
    }

    /** The same as {@link #goDetached(Body)}, with a name. */
    public static void goDetached(String name, Body body) {
        Assembly.current().spawn(new BodyGoroutine(Scope.ROOT, new NamedBody(name, Propagation.around(body))));
    }

    /** Starts a goroutine with a result. */
    public static <T extends @Nullable Object> Task<T> async(Callable<? extends T> callable) {
        return Task.start(null, callable);
    }

    /** The same as {@link #async(Callable)}, with a name. */
    public static <T extends @Nullable Object> Task<T> async(String name, Callable<? extends T> callable) {
        return Task.start(Objects.requireNonNull(name, "the name is null"), callable);
    }

    /**
     * Runs a main goroutine and waits for it. When it returns, or when any descendant fails, the remaining descendants are
     * interrupted; they are not waited for.
     *
     * <p>The first failure is thrown, with later ones suppressed in it and those that the interrupt caused left out. One
     * that comes after this has returned goes to the uncaught-exception handler. After a descendant's failure, main has ten
     * seconds to unwind, or one if it then waits with no timeout.
     *
     * @throws DeadlockException if all of its goroutines wait and nothing in the process can ever wake one
     * @throws GoException around a checked failure; an unchecked one is thrown as it is
     */
    public static void run(Body main) {
        Scheduler scheduler = Assembly.current();
        Body body = Propagation.around(main);
        new Run().execute(scheduler, body);
    }

    /**
     * Registers a way to carry context, such as a logger's MDC, into every goroutine. The operator is applied to each body
     * on the thread that starts it. If several are registered, all apply, the last outermost.
     */
    public static void propagate(UnaryOperator<Body> operator) {
        Propagation.add(Objects.requireNonNull(operator, "the operator is null"));
    }

    // For code that knows only the JDK

    /**
     * Makes ordinary virtual threads that gosched schedules. Each is one goroutine for life, belongs to no {@link #run} and
     * inherits nothing. A pool's thread serves many callers, so {@link #propagate} does not apply.
     */
    public static ThreadFactory threadFactory() {
        Scheduler scheduler = Assembly.current();
        return task -> scheduler.newThread(Objects.requireNonNull(task, "the task is null"));
    }

    /**
     * An executor that runs each task on a new thread from {@link #threadFactory}, under {@link #propagate}. A failure goes
     * to the task's future if it has one, and otherwise to the uncaught-exception handler.
     */
    public static ExecutorService newExecutor() {
        ThreadFactory threads = threadFactory();
        return Executors.newThreadPerTaskExecutor(task -> threads.newThread(new PropagatedTask(task)));
    }

    // Scheduling

    /** Lets other goroutines run: Go's {@code runtime.Gosched}. */
    public static void yieldNow() {
        Requirements.check();
        Caller.yieldNow();
    }

    /**
     * Makes a call that is known to block its thread, such as a slow native one, having first handed the P to other
     * goroutines. Without this, the hand-off comes about a millisecond later.
     */
    public static <T extends @Nullable Object, X extends Throwable> T blocking(BlockingCall<T, X> call) throws X {
        Objects.requireNonNull(call, "the call is null");
        Requirements.check();
        StackRoom.check();
        Machine.beforeBlocking();
        try {
            return call.call();
        } finally {
            Machine.checkpoint();
        }
    }

    /** The same as {@link #blocking(BlockingCall)}, for a call with no result. */
    @SuppressWarnings("overloads")
    public static <X extends Throwable> void blocking(BlockingCall.Action<X> call) throws X {
        Objects.requireNonNull(call, "the call is null");
        Go.<Boolean, X>blocking(() -> {
            call.run();
            return true;
        });
    }

    /**
     * Ties the calling goroutine to its OS thread, for native libraries that keep state there: Go's
     * {@code runtime.LockOSThread}. No other goroutine runs on that thread until {@link #unlockOSThread} has been called as
     * many times. If the goroutine ends first, so does the thread. On a platform thread it does nothing.
     *
     * @throws IllegalStateException on a virtual thread that gosched does not run, or in a simulation
     */
    public static void lockOSThread() {
        Requirements.check();
        ThreadLock.acquire();
    }

    /** Undoes one {@link #lockOSThread}. With none to undo, it does nothing. */
    public static void unlockOSThread() {
        Requirements.check();
        ThreadLock.release();
    }

    /** How many goroutines can run at once: Go's {@code GOMAXPROCS}. The property {@code gosched.procs} sets it. */
    public static int maxProcs() {
        return Assembly.current().procs();
    }

    /**
     * Changes {@link #maxProcs}, which then no longer follows the CPU limit. It returns once the change has taken effect.
     *
     * @return the number before
     * @throws IllegalArgumentException unless the number is from 1 to 32,767
     */
    public static int setMaxProcs(int procs) {
        return Assembly.current().setProcs(procs);
    }

    /** How many goroutines have been started and have not ended, plain virtual threads that gosched runs included. */
    public static int goroutineCount() {
        return Math.clamp(Assembly.current().goroutineCount(), 0, Integer.MAX_VALUE);
    }

    /**
     * The CPU time that the calling goroutine or thread has used. For a goroutine it is exact from the first call on, which
     * slows each of its switches by about a microsecond. What it used before is sampled, to within about 10 ms.
     *
     * @throws IllegalStateException on a virtual thread that gosched does not run
     */
    public static Duration cpuTime() {
        Assembly.current();
        Management.load();
        Fiber fiber = Fiber.current();
        if (fiber != null) return Duration.ofNanos(Caller.cpuTime(fiber));
        if (Thread.currentThread().isVirtual()) {
            throw new IllegalStateException(
                    "this virtual thread runs on the JDK's scheduler, which does not measure its CPU time");
        }
        return Duration.ofNanos(Math.max(Management.cpuTime(Thread.currentThread()), 0));
    }

    // Select

    /**
     * Waits until a case can go ahead, carries out exactly that one, and returns its index. Among those that are ready it
     * chooses uniformly. With no case that can ever be ready, it waits until interrupted.
     *
     * @throws ChannelClosedException if it chooses a send on a closed channel
     * @throws ChannelFailedException if it chooses a receive at the end of a channel that was closed with a failure
     * @throws IllegalArgumentException for more than 65,536 cases, or two {@link #otherwise} cases
     */
    public static int select(Case... cases) {
        Requirements.check();
        return Select.run(cases);
    }

    /** The same as {@link #select(Case...)}. */
    public static int select(List<? extends Case> cases) {
        return select(cases.toArray(new Case[0]));
    }

    /**
     * Chooses as {@link #select(Case...)} does, and then runs the action of that arm on the calling thread. It returns or
     * throws what the action does.
     *
     * {@snippet :
     * String outcome = select(
     *         replies.onReceive().then(reply -> "got " + reply),
     *         requests.onSend(request).then(() -> "asked again"),
     *         ctx.onDone().then(() -> "gave up"));
     * }
     */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    public static <R extends @Nullable Object, X extends Throwable> R select(
            Arm<? extends R, ? extends X> first, Arm<? extends R, ? extends X>... others) throws X {
        Requirements.check();
        return Select.<R, X>run(first, others);
    }

    /** Go's {@code default}: the case that a select takes if, at one instant, no other is ready. */
    public static Case otherwise() {
        return Case.Marker.OTHERWISE;
    }

    // Time

    /** Waits for at least the duration. If that is not positive, it returns at once. */
    public static void sleep(Duration duration) {
        Requirements.check();
        long nanos = Durations.nanos(duration);
        if (nanos > 0 && !Waiter.sleep(nanos)) throw Interrupts.during(WaitReason.SLEEP);
    }

    /**
     * The same as {@link #sleep(Duration)}, unless the context is done first, or already.
     *
     * @throws CancellationException as {@link Context#throwIfDone} does
     */
    public static void sleep(Context context, Duration duration) {
        Requirements.check();
        Case done = Context.required(context).onDone();
        if (done == Case.Marker.NEVER) sleep(duration);
        else if (TimerChannel.within(duration, done)) context.throwIfDone();
    }

    /** A channel that delivers the time, once, after the delay. It costs nothing once nobody refers to it. */
    public static ReceiveChan<Instant> after(Duration delay) {
        return new TimerChannel(Durations.nanos(delay), 0);
    }

    /** Like {@link #after}, but it can be stopped and reset. */
    public static Timer timer(Duration delay) {
        return new ChannelTimer(delay);
    }

    /**
     * Delivers the time after each period.
     *
     * @throws IllegalArgumentException if the period is not positive
     */
    public static Ticker ticker(Duration period) {
        return new Ticker(period);
    }

    /** Starts a goroutine after the delay, as {@link #go} would now. */
    public static Timer afterFunc(Duration delay, Body body) {
        Requirements.check();
        Timer timer = new FunctionTimer(Scope.current(), Propagation.around(body));
        timer.reset(delay);
        return timer;
    }
}
