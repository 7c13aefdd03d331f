package dev.gosched.internal.sched;

import dev.gosched.internal.jvm.MonitorWaits;
import java.util.Map;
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

    private final Scheduler scheduler;
    private final Processor p;
    private final long seed;
    private final MonitorWaits monitorWaits = new MonitorWaits();

    /** The seed is for the choices of select. */
    protected Director(Clock clock, long seed) {
        this.scheduler = new Scheduler(SETTINGS, clock);
        this.p = scheduler.processors.first();
        this.seed = seed;
    }

    /** The director of the caller's M, if it has one. */
    public static @Nullable Director current() {
        Machine m = Machine.current();
        return m == null ? null : m.scheduler.director;
    }

    /** Starts the M, with this goroutine ready. */
    protected final void start(Goroutine main) {
        Caller.anyIsDirected = true;
        scheduler.director = this;
        scheduler.spawn(main);
    }

    final void takeOver(Machine m) {
        m.randomState = seed;
        m.gate.raise(Gate.DIRECTED);

        scheduler.machines.started(m);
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

    /** A goroutine that has become ready, in no particular order.  */
    protected final @Nullable Goroutine pollReady() {
        Goroutine g = p.pollLocal();
        return g != null ? g : scheduler.global.poll();
    }

    /** Runs a goroutine to its next switch point. */
    protected final void step(Goroutine g) {
        Machine.own().execute(g);
        if (g.fiber != null) monitorWaits.noteStop(g.fiber.thread());
    }

    protected final boolean hasTimers() {
        return p.timers.size() > 0;
    }

    protected final long nextDeadline() {
        return p.timers.earliest();
    }

    protected final @Nullable Timeout pollDueTimer() {
        return p.timers.pollDue(scheduler.clock.now());
    }

    protected final void fire(Timeout timer) {
        Machine m = Machine.own();
        m.gate.exit();
        timer.fire(scheduler.clock.now());
        m.enterGate();
    }

    /** Lets go of a goroutine that will never run again, so that it can be collected. */
    protected final void abandon(Goroutine g) {
        if (g.fiber != null) g.fiber.moveTo(null);
    }
}
