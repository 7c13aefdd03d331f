package dev.gosched.testkit.internal.run;

import static dev.gosched.testkit.internal.run.ProgramHooks.actorOf;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What rewritten code of the JDK calls, on any thread. Outside a simulation nothing behaves differently for it. */
public final class JdkHooks {
    // Later than most real readings, which are the machine's uptime, so that time seems to have gone forward.
    private static final long NANO_TIME_AT_START = Duration.ofDays(3650).toNanos();

    private static final ForkJoinPool JVM_COMMON_POOL = ForkJoinPool.commonPool();

    private JdkHooks() {}

    public static boolean isSimulated() {
        return Trial.current() != null;
    }

    // Time and chance. Those that do not look for a trial are called only if there is one.

    public static long nanoTime() {
        Trial trial = Trial.current();
        return trial == null ? System.nanoTime() : NANO_TIME_AT_START + trial.stage.now();
    }

    public static long currentTimeMillis() {
        Trial trial = Trial.current();
        return trial == null ? System.currentTimeMillis() : trial.instant().toEpochMilli();
    }

    public static Instant instant() {
        return trial().instant();
    }

    public static long randomLong() {
        return trial().jdkRandom.nextLong();
    }

    public static double randomDouble() {
        return trial().jdkRandom.nextDouble();
    }

    /** Never 0, which the JDK takes for a seed that is not set. */
    public static int randomInt() {
        return trial().jdkRandom.nextInt(1, Integer.MAX_VALUE);
    }

    /** The hash by which the JDK spreads threads over queues and cells. */
    public static int probe() {
        Actor actor = trial().actor();
        return actor == null ? 1 : actor.number;
    }

    // Threads

    public static Thread currentThread() {
        Actor actor = actorOf(Trial.current());
        return actor != null && actor.platformThread != null ? actor.platformThread : Thread.currentThread();
    }

    /** The thread on which an operation that names this one must act. */
    public static @Nullable Thread standIn(@Nullable Thread thread) {
        Trial trial = Trial.current();
        return trial == null || thread == null ? thread : trial.standIns.of(thread);
    }

    /** A goroutine passes on no daemon status, as a test's own thread would not, so that forgotten threads are reported. */
    public static boolean passesOnDaemon(Thread parent) {
        return parent.isDaemon() && !(parent.isVirtual() && isSimulated());
    }

    /** True if the thread has been started as part of the simulation, and must get no OS thread. */
    public static boolean startInside(Thread thread) {
        Trial trial = Trial.current();
        if (trial == null || trial.actor() == null || StandIns.isService(thread) || !trial.trySwitch()) return false;
        trial.standIns.start(thread, trial.unwinding);
        return true;
    }

    /** True if a stand-in was interrupted in the thread's place. */
    public static boolean interruptStandIn(Thread thread) {
        Thread standIn = Objects.requireNonNull(standIn(thread));
        if (standIn != thread) standIn.interrupt();
        return standIn != thread;
    }

    /** The same as {@link #standIn}, for a thread that is about to be joined. */
    public static Thread joined(Thread thread) {
        Trial trial = Trial.current();
        if (trial == null) return thread;
        Thread target = trial.standIns.of(thread);
        if (!Stage.isOwn(target) && target.getState() != Thread.State.NEW && trial.trySwitch()) {
            throw trial.refuse("a simulation cannot join a thread that was started outside it");
        }
        return target;
    }

    /** True if the exception has failed the simulation, and is not to be printed. */
    public static boolean uncaught(Throwable thrown) {
        Trial trial = Trial.current();
        if (trial != null) trial.threw(thrown);
        return trial != null;
    }

    public static void beforeYield() {
        Actor actor = actorOf(Trial.current());
        if (actor != null) actor.monitors.check();
    }

    public static void beforePark() {
        Trial trial = Trial.current();
        Actor actor = actorOf(trial);
        if (trial == null || actor == null) return;
        actor.monitors.check();
        trial.unwinding.beforeJdkWait();
    }

    /** In place of {@code Unsafe.park}, which would block the M. False if the caller is no actor. */
    public static boolean parkInside(boolean isAbsolute, long time) {
        if (actorOf(Trial.current()) == null) return false;
        if (isAbsolute) LockSupport.parkUntil(time);
        else if (time == 0) LockSupport.park();
        else LockSupport.parkNanos(time);
        return true;
    }

    /** In place of {@code Unsafe.unpark}. */
    public static void unpark(@Nullable Object thread) {
        LockSupport.unpark((Thread) thread);
    }

    // Pools and locks

    /** One that a class initialiser makes outlives the trial, and so does not belong to it. */
    public static void madePool(Object pool) {
        Trial trial = Trial.current();
        if (trial != null && trial.actor() != null && trial.trySwitch()) trial.outside.noteMadeInside(pool);
    }

    public static void madeLock(Object lock) {
        Trial trial = Trial.current();
        if (trial != null) trial.outside.noteMadeInside(lock);
    }

    /** Comes before a pool is given a task. */
    public static void submitting(Object pool) {
        Trial trial = Trial.current();
        if (trial == null || trial.actor() == null || trial.outside.wasMadeInside(pool) || !trial.trySwitch()) return;
        throw trial.refuse(
                "a " + pool.getClass().getSimpleName() + " that was made outside the simulation, or by a class"
                        + " initialiser, cannot run its tasks. Make it in the test");
    }

    /** The trial's own common pool in place of the JVM's, and any other pool as it is. */
    public static ForkJoinPool pool(ForkJoinPool pool) {
        Trial trial = pool == JVM_COMMON_POOL ? Trial.current() : null;
        return trial == null ? pool : trial.outside.commonPool();
    }

    /** How many parts a parallel stream aims to split into. */
    public static int leafTarget() {
        return 4 * Outside.COMMON_PARALLELISM;
    }

    /** Comes before a call that may wait for the network or for another process. */
    public static void beforeIo() {
        Trial trial = Trial.current();
        if (trial != null && trial.trySwitch()) {
            throw trial.refuse("a simulation cannot wait for I/O, which no seed can replay. Use a fake");
        }
    }

    private static Trial trial() {
        return Objects.requireNonNull(Trial.current());
    }
}
