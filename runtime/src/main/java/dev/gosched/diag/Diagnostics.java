package dev.gosched.diag;

import dev.gosched.internal.observe.Blame;
import dev.gosched.internal.observe.Census;
import dev.gosched.internal.observe.DumpText;
import dev.gosched.internal.observe.Reachability;
import dev.gosched.internal.observe.Sighting;
import dev.gosched.internal.sched.Scheduler;
import java.util.List;

/** What the goroutines are doing, and the plain virtual threads that gosched runs. The program runs on meanwhile. */
public final class Diagnostics {
    private Diagnostics() {}

    /** Every goroutine, by id. They are looked at one by one, so one that starts or ends meanwhile may be left out. */
    public static List<GoroutineInfo> dump() {
        return published(Census.of(Scheduler.current()));
    }

    /** The dump for reading, as {@code gosched dump} prints it: lock cycles are named, and equal stacks are grouped. */
    public static String dumpText() {
        return DumpText.of(Scheduler.current());
    }

    /**
     * The goroutines that wait, with no timeout, for something that no live code can reach. They are left as they are, and
     * the end of their {@link dev.gosched.Go#run} still interrupts them.
     *
     * <p>This takes a full collection, which clears any weak reference to an object that only such goroutines hold.
     *
     * @throws IllegalStateException under ZGC or Shenandoah, or a flag that keeps {@link System#gc} from being a full
     *     collection
     */
    public static List<GoroutineInfo> leaks() {
        return published(Reachability.leaks(Scheduler.current()));
    }

    /** The code that has been preempted or has blocked its M since the start, the costliest first. */
    public static List<Stall> blame() {
        return Blame.culprits().stream()
                .map(culprit -> new Stall(
                        culprit.preempted() ? Stall.Kind.PREEMPTED : Stall.Kind.BLOCKED,
                        culprit.count(),
                        culprit.total(),
                        culprit.longest(),
                        culprit.stack()))
                .toList();
    }

    /** The scheduler's live figures, without going through JMX. */
    public static SchedulerMXBean scheduler() {
        return new SchedulerBean(Scheduler.shared());
    }

    private static List<GoroutineInfo> published(List<Sighting> sightings) {
        return sightings.stream()
                .map(g -> new GoroutineInfo(
                        g.id(),
                        g.name(),
                        GoroutineInfo.State.valueOf(g.state().name()),
                        g.waitReason(),
                        g.waited(),
                        g.stack()))
                .toList();
    }
}
