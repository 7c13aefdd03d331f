package dev.gosched.internal.preempt;

import dev.gosched.internal.os.OsThread;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sysmon's eyes. Goroutines report nothing as they run, so it compares each P with what it saw on the pass before. */
final class Observer {
    // Asking the OS about an M is slow, so while nothing waits that is left until it has held its P for this long.
    private static final long UNHURRIED_NANOS = 10_000_000;
    // Looking at every M may take at most this part of sysmon's time.
    private static final int SEARCH_PART = 50;
    private static final long MAX_SEARCH_PERIOD = 500_000_000;

    /** The view of a real P, with what is needed to compare the next pass with this one. */
    static final class Watched extends ProcessorView {
        final Processor p;
        private @Nullable Machine machine;
        private long dispatches;
        private long runStart;
        private long cpuTime;
        private long cpuAtRunStart;
        private long slices;
        private long sliceStart;

        private Watched(Processor p) {
            this.p = p;
        }

        @Override
        @Nullable
        Machine machine() {
            return machine;
        }

        @Override
        long cpuTime() {
            return cpuTime;
        }

        /** Whether its M is still running the G that was seen. The caller has claimed that M. */
        boolean isUnchanged() {
            return p.owner() == machine && p.dispatches() == dispatches;
        }
    }

    private final Scheduler scheduler;
    private final Freezer freezer;
    private final Observation seen = new Observation();
    private final List<Watched> watched = new ArrayList<>();

    // The CPU time of each M that had a G and no P at the last search.
    private Map<Machine, Long> blocked = Map.of();
    private long nextSearch;

    Observer(Scheduler scheduler, Freezer freezer) {
        this.scheduler = scheduler;
        this.freezer = freezer;
        seen.processors = watched;
    }

    List<Watched> processors() {
        return watched;
    }

    Observation look(long now) {
        List<Processor> all = scheduler.processors();
        while (watched.size() < all.size()) watched.add(new Watched(all.get(watched.size())));
        while (watched.size() > all.size()) watched.removeLast();
        seen.elapsed = now - seen.now;
        seen.now = now;
        seen.idleProcessors = scheduler.idleProcs();
        seen.globalQueue = scheduler.globalQueue();
        seen.spareThreads = scheduler.spareMachines();
        for (Watched view : watched) look(view, now);
        return seen;
    }

    private void look(Watched view, long now) {
        Processor p = view.p;
        Machine m = p.owner();
        long dispatches = p.dispatches();
        boolean sameG = m == view.machine && dispatches == view.dispatches;
        view.machine = m;
        view.dispatches = dispatches;
        view.queued = p.waiting();
        view.nextTimer = p.nextTimer();
        view.retiring = p.isRequested(Processor.RETIRE);
        if (m != null) p.noteTime(now);

        OsThread os = m == null ? null : m.os();
        boolean hurried = seen.idleProcessors == 0 || seen.spareThreads == 0 || view.retiring;
        if (!sameG) view.runStart = now;
        view.heldFor = now - view.runStart;
        boolean inspects = os != null && sameG && (hurried || view.heldFor >= UNHURRIED_NANOS);
        view.cpuTime = os != null && inspects ? os.cpuTime() : -1;
        if (!sameG || view.cpuAtRunStart < 0) view.cpuAtRunStart = view.cpuTime;
        view.cpuOfRun = view.cpuTime < 0 ? -1 : view.cpuTime - view.cpuAtRunStart;

        if (m == null) view.activity = Activity.IDLE;
        else if (os == null || !sameG) view.activity = Activity.SWITCHING;
        else view.activity = inspects && isBlocked(m, os) ? Activity.BLOCKED : Activity.COMPUTING;

        long slices = p.slices();
        if (slices != view.slices || view.endsChain) view.sliceStart = now;
        view.slices = slices;
        view.chainFor = m != null && view.runStart > view.sliceStart ? now - view.sliceStart : 0;
    }

    /** An M that the freezer is holding up is not blocked. A call to JVMTI holds up every M that tries to switch. */
    private boolean isBlocked(Machine m, OsThread os) {
        return !freezer.isBusy() && !m.isClaimed() && os.isBlocked();
    }

    /** The Ms whose goroutines have come back from blocking, and have computed for a slice with no P. */
    List<Machine> computingWithNoP(long now) {
        if (now < nextSearch) return List.of();
        long slice = scheduler.settings().slice();
        long start = scheduler.now();
        List<Machine> found = new ArrayList<>();
        Map<Machine, Long> before = blocked;
        blocked = new IdentityHashMap<>();
        for (Machine m : scheduler.machines()) {
            OsThread os = m.os();
            if (os == null || !m.isBlocked() || m.mounted() == null) continue;
            long cpu = os.cpuTime();
            long since = before.getOrDefault(m, cpu);
            if (cpu - since >= slice) found.add(m);
            else blocked.put(m, since);
        }
        // Bounded, since a collection or a first use of the management classes may have stretched this search.
        nextSearch = now + Math.max(slice, Math.min(SEARCH_PART * (scheduler.now() - start), MAX_SEARCH_PERIOD));
        return found;
    }
}
