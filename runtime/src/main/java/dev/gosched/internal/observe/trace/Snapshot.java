package dev.gosched.internal.observe.trace;

import dev.gosched.internal.observe.trace.Step.Kind;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where every G and P was just before a recording ended. They keep moving while this is read, but it is used only for
 * those with no event in the trace, which cannot have moved.
 */
record Snapshot(int procs, List<Found> goroutines, Map<Integer, Integer> processors) {
    /** The origin and the reason are numbers of {@link Labels}. */
    record Found(long id, String name, String group, int origin, Kind place, int p, int m, int reason) {}

    static Snapshot of(Scheduler scheduler, List<Fiber> fibers, Labels labels) {
        Snapshot snapshot = new Snapshot(scheduler.procs(), new ArrayList<>(), new HashMap<>());
        for (Machine m : scheduler.machines()) {
            Processor p = m.processor();
            Fiber fiber = m.mounted();
            if (p != null) snapshot.processors.put(m.number(), p.id());
            Kind place = p != null ? Kind.RUNNING : m.isPreempted() ? Kind.PREEMPTED : Kind.BLOCKED;
            if (fiber != null) snapshot.add(fiber.goroutine(), place, p == null ? -1 : p.id(), m.number(), labels);
        }
        for (Processor p : scheduler.processors()) {
            for (Goroutine g : p.queuedGoroutines()) snapshot.add(g, Kind.LOCAL_QUEUE, p.id(), -1, labels);
        }
        for (Goroutine g : scheduler.queuedGoroutines()) snapshot.add(g, Kind.GLOBAL_QUEUE, -1, -1, labels);
        for (Fiber fiber : fibers) {
            Kind place = fiber.thread().getState() == Thread.State.RUNNABLE ? Kind.PREEMPTED_QUEUE : Kind.WAITING;
            snapshot.add(fiber.goroutine(), place, -1, -1, labels);
        }
        return snapshot;
    }

    private void add(Goroutine g, Kind place, int p, int m, Labels labels) {
        Fiber fiber = Fiber.of(g);
        if (fiber != null ? fiber.isDone() : g.hasStarted()) return;
        int origin = labels.idOf(g.origin(), false);
        int reason = place == Kind.WAITING ? labels.idOf(Traits.reasonOf(g), false) : 0;
        goroutines.add(new Found(g.id(), Traits.nameOf(g), Traits.groupOf(g), origin, place, p, m, reason));
    }
}
