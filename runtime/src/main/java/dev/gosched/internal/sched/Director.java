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
 * Takes the place of an M's loop, so that a test decides what runs when. It has a scheduler of its own, with one P, one M
 * and no sysmon, whose goroutines yield at every switch point.
 *
 * <p>Other schedulers pay nothing for this: a signal that stays raised on the M's gate sends its goroutines down slow
 * paths that exist anyway.
 */
public abstract class Director implements SchedulerListener {
    // The JDK's own park works under a debugger too, so a seed means the same with one as without.
    private static final Settings SETTINGS =
            Settings.from(Map.of("gosched.procs", "1", "gosched.sysmon", "false", "gosched.switch", "park")::get);

    // Plain: it is set before any directed M starts, and is of no concern to other threads.
    private static boolean anyExists;

    private final Scheduler scheduler;
    private final RunQueues queues;
    private final Processor p;
    private Machine.@Nullable Entry inside;
    private final long seed;
    private final MonitorWaits monitorWaits = new MonitorWaits();

    /**
     * Makes its scheduler.
     *
     * @param seed for the choices of select
     * @param pool makes the form in which the JDK sees the scheduler
     */
    protected Director(Clock clock, long seed, Function<Scheduler, ForkJoinPool> pool) {
        this.scheduler = new Scheduler(SETTINGS, clock);
        this.queues = scheduler.queues();
        this.p = scheduler.processors().getFirst();
        this.seed = seed;
        scheduler.connect(pool.apply(scheduler), Poller.NONE, Preemptor.NONE);
    }

    /** Where a director may run another goroutine. Entering the gate is such a point already, so this is for code that does not. */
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

    /** The whole life of the M. The methods below are for it to call. */
    protected abstract void direct();

    /** Called by a goroutine that is about to park. A {@link VirtualMachineError} from here takes it out of its wait. */
    protected abstract void beforePark();

    /** Has the M make a report when the test is over, if it is still due then. The subject is kept from the collector. */
    public abstract void reportAtEnd(Object subject, Runnable report);

    /** Starts the choices of select afresh, so that one M can serve many seeds. */
    protected final void reseed(long newSeed) {
        Machine.own().randomState = newSeed;
    }

    /** Completes the wake-ups that the JVM makes on a thread of its own. It must come before {@link #pollReady}. */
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
        while (Machine.own().execute(g)) takeWhenReady(g); // another thread's class initialiser is no switch point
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
}
