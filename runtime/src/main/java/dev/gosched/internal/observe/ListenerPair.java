package dev.gosched.internal.observe;

import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.SchedulerListener;
import org.jspecify.annotations.Nullable;

/** Tells two listeners of every event. */
record ListenerPair(SchedulerListener one, SchedulerListener other) implements SchedulerListener {
    @Override
    public void queued(Goroutine g, @Nullable Processor p, boolean first, Cause cause) {
        one.queued(g, p, first, cause);
        other.queued(g, p, first, cause);
    }

    @Override
    public void stole(Processor thief, Processor victim) {
        one.stole(thief, victim);
        other.stole(thief, victim);
    }

    @Override
    public void running(Machine m, Processor p, Goroutine g) {
        one.running(m, p, g);
        other.running(m, p, g);
    }

    @Override
    public void stopped(Machine m, Goroutine g, Stop why) {
        one.stopped(m, g, why);
        other.stopped(m, g, why);
    }

    @Override
    public void acquired(Machine m, Processor p) {
        one.acquired(m, p);
        other.acquired(m, p);
    }

    @Override
    public void released(Machine m, Processor p) {
        one.released(m, p);
        other.released(m, p);
    }

    @Override
    public void handedOff(Machine m, Processor p, @Nullable Goroutine g) {
        one.handedOff(m, p, g);
        other.handedOff(m, p, g);
    }

    @Override
    public void preempted(Machine m, Goroutine g, long nanos) {
        one.preempted(m, g, nanos);
        other.preempted(m, g, nanos);
    }
}
