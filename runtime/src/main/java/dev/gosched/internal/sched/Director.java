package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.threads.MonitorWaits;
import dev.gosched.internal.queue.TimerHeap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Replaces an M's scheduling loop, so that a test decides what runs when. A director has a scheduler of its own, with
 * one P, one M and no sysmon, whose goroutines yield at every switch point.
 *
 * <p>This costs other schedulers nothing. The {@link Gate#DIRECTED} signal stays raised on the M's gate, which sends
 * its goroutines down the same slow path as a G that has lost its P.
 */
public abstract class Director implements SchedulerListener {
    // It need not be volatile: it is set before any directed M starts, and other threads may see either value.
    private static boolean anyExists;

    private final Scheduler scheduler;
    private final RunQueues queues;
    private final Processor p;
    private Machine.@Nullable Entry inside;
    private final long seed;
    private final MonitorWaits monitorWaits = new MonitorWaits();

    /**
     * Creates the director's scheduler.
     *
     * @param seed for the choices of select
     * @param pool wraps the scheduler in the pool to which the JDK submits virtual threads
     */
    protected Director(Clock clock, long seed, Function<Scheduler, ForkJoinPool> pool) {
        this.scheduler = new Scheduler(settings(), clock);
        this.queues = scheduler.queues();
        this.p = scheduler.processors().getFirst();
        this.seed = seed;
        scheduler.connect(pool.apply(scheduler), Poller.NONE, Preemptor.NONE);
    }

    /**
     * Lets a director run another goroutine here. {@link Machine#enterOrYield} does so too, so its callers need not.
     */
    public static void switchPoint() {
        if (anyExists && current() != null) Machine.checkpoint();
    }

    /** The director of the caller's M, if it has one. */
    public static @Nullable Director current() {
        Machine m = Machine.current();
        return m == null ? null : m.scheduler().director();
    }

    /** Starts the M, with this goroutine ready. */
    protected final void start(Goroutine main) {
        anyExists = true;
        scheduler.setDirector(this);
        scheduler.spawn(main);
    }

    final void takeOver(Machine.Entry entry) {
        inside = entry;
        reseed(seed);
        scheduler.setListener(this);
        direct();
    }

    /** The M's main loop. The protected methods below are for it to call. */
    protected abstract void direct();

    /** Called by a goroutine that is about to park. Throwing a {@link VirtualMachineError} here aborts its wait. */
    protected abstract void beforePark();

    /** Runs the report at the end of the test, if it is still needed. The subject stays reachable until then. */
    public abstract void reportAtEnd(Object subject, Runnable report);

    /** Starts the choices of select afresh, so that one M can serve many seeds. */
    protected final void reseed(long newSeed) {
        Machine.own().randomState = newSeed;
    }

    /** Waits for the monitor wake-ups that the JVM makes on a thread of its own. Call it before {@link #pollReady}. */
    protected final void settle() {
        monitorWaits.settle();
    }

    /** A goroutine that has become ready, in no particular order. */
    protected final @Nullable Goroutine pollReady() {
        Goroutine g = p.pollLocal();
        return g != null ? g : queues.pollGlobal();
    }

    /** Runs a goroutine to its next switch point. */
    protected final void step(Goroutine g) {
        // A wait for another thread's class initialiser must not count as a switch point.
        while (Machine.own().execute(g)) takeWhenReady(g);
        if (g.thread != null) monitorWaits.noteStop(g.thread.thread());
    }

    private void takeWhenReady(Goroutine wanted) {
        List<Goroutine> others = new ArrayList<>();
        int attempts = 0;
        for (Goroutine g = pollReady(); g != wanted; g = pollReady()) {
            if (g != null) others.add(g);
            else Backoff.pause(attempts++);
        }
        for (Goroutine g : others) scheduler.queueYielded(null, g);
    }

    protected final boolean hasTimers() {
        return p.timers.size() > 0;
    }

    protected final long nextDeadline() {
        return p.timers.earliest();
    }

    protected final TimerHeap.@Nullable Entry pollDueTimer() {
        return p.timers.pollDue(scheduler.now());
    }

    protected final void fire(TimerHeap.Entry timer) {
        Objects.requireNonNull(inside).fire(timer, scheduler.now());
    }

    // The JDK's own park works under a debugger too, so a seed means the same with one as without.
    private static Settings settings() {
        return Settings.from(Map.of("gosched.procs", "1", "gosched.sysmon", "false", "gosched.switch", "park")::get);
    }
}
