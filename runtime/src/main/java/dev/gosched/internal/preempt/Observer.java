package dev.gosched.internal.preempt;

import dev.gosched.internal.jvm.Management;
import dev.gosched.internal.os.OsThread;
import dev.gosched.internal.preempt.ProcessorView.Activity;
import dev.gosched.internal.sched.Fiber;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Processor;
import dev.gosched.internal.sched.Scheduler;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects what sysmon needs to know. Goroutines report nothing as they run, so it compares each P with the last pass.
 */
final class Observer {
    // Asking the OS about an M is slow. While a P is idle, that waits until the M has run one G for this long.
    private static final long UNHURRIED_NANOS = 10_000_000;
    // Looking at every M may take at most this part of sysmon's time.
    private static final int SEARCH_PART = 50;
    private static final long MAX_SEARCH_PERIOD = 500_000_000;

    /** The view of a real P, with what is needed to compare the next pass with this one. */
    static final class Watched extends ProcessorView {
        final Processor p;
        private @Nullable Machine machine;
        private long dispatches;
        private boolean sameG;
        private @Nullable Machine machineAtPass;
        private long dispatchesAtPass;
        private long runStart;
        private long cpuTime;
        private long allocated;
        private long allocatedBeforePass;
        private long allocatedBeforeRun;
        private long nextSince;
        private final QueueAge age = new QueueAge();
        private long cpuAtRunStart;
        private long slices;
        private long sliceStart;

        private Watched(Processor p) {
            this.p = p;
        }

        @Nullable
        Machine machine() {
            return machine;
        }

        /** Records the job that its M runs. Called under the lock of {@link Preemption}. */
        void setJob(@Nullable LiveJob running, long elapsed) {
            job = running;
            if (running == null) return;
            jobProgress = running.progressTo(cpuTime, Math.max(cpuOfRun, Math.min(elapsed, UNHURRIED_NANOS / 10) / 2));
            jobAllocation = running.allocationTo(allocated, allocated - allocatedBeforePass);
        }

        /** Makes sure that what a new job was enrolled with is not counted again on the next pass. */
        void countFromNow(LiveJob enrolled) {
            var _ = enrolled.progressTo(cpuTime, 0);
            var _ = enrolled.allocationTo(allocated, 0);
        }

        /** At most how many bytes its present goroutine has allocated since it was dispatched. */
        long allocationOfRun() {
            return allocated - allocatedBeforeRun;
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
    private IdentityHashMap<Machine, Long> blocked = new IdentityHashMap<>();
    private long nextSearch;

    private final QueueAge globalAge = new QueueAge();
    private final List<Machine> waitingInJvm = new ArrayList<>();

    Observer(Scheduler scheduler, Freezer freezer) {
        this.scheduler = scheduler;
        this.freezer = freezer;
        seen.processors = watched;
    }

    List<Watched> processors() {
        return watched;
    }

    /**
     * A cheap look, which asks the OS and the JVM nothing.
     *
     * @return whether short work is waiting while some P has had the same goroutine since the last glance
     */
    boolean glance(long now) {
        if (watched.size() != scheduler.procs()) followProcs();
        boolean anyStuck = false;
        boolean anyWaits = scheduler.globalQueue() > 0;
        for (int i = 0; i < watched.size(); i++) {
            Watched view = watched.get(i);
            Processor p = view.p;
            Machine m = p.owner();
            long dispatches = p.dispatches();
            // An M that cuts in and gives the P back between two glances must not hide a job that has blocked.
            boolean sameJob = view.job instanceof LiveJob job && m != null && job.machine == m;
            view.sameG = m == view.machine && (dispatches == view.dispatches || sameJob);
            view.machine = m;
            view.dispatches = dispatches;
            if (!view.sameG) view.runStart = now;
            if (m != null) p.noteTime(now);
            anyStuck |= m != null && view.sameG;
            anyWaits |= p.waiting() > 0 || p.nextTimer() <= now;
        }
        return anyStuck && anyWaits;
    }

    private void followProcs() {
        List<Processor> all = scheduler.processors();
        while (watched.size() < all.size()) watched.add(new Watched(all.get(watched.size())));
        while (watched.size() > all.size()) watched.removeLast();
    }

    /** Makes the full observation for a pass, building on the last {@link #glance}. */
    Observation look(long now) {
        seen.elapsed = now - seen.now;
        seen.now = now;
        seen.idleProcessors = scheduler.idleProcs();
        int departed = scheduler.globalDepartures();
        seen.globalQueue = scheduler.globalQueue();
        seen.globalWait = globalAge.at(now, departed + seen.globalQueue, departed);
        seen.spareThreads = scheduler.spareMachines();
        seen.waitsInJvm = countWaitsInJvm();
        Runtime heap = Runtime.getRuntime();
        seen.heapUsed = heap.totalMemory() - heap.freeMemory();
        seen.heapLimit = heap.maxMemory();
        seen.canFreeze = freezer.isAvailable();
        for (Watched view : watched) look(view, now);
        return seen;
    }

    private void look(Watched view, long now) {
        Machine m = view.machine;
        boolean sameM = m == view.machineAtPass;
        boolean sameRun = sameM && view.dispatches == view.dispatchesAtPass;
        view.dispatched = view.dispatches - view.dispatchesAtPass;
        view.machineAtPass = m;
        view.dispatchesAtPass = view.dispatches;
        view.retiring = view.p.isRequested(Processor.RETIRE);
        view.heldFor = now - view.runStart;
        lookAtQueue(view, sameRun, now);

        long cpuBefore = view.cpuTime;
        view.cpuTime = m == null ? -1 : m.sampleCpuTime(seen.elapsed);
        boolean busy = sameM && cpuBefore >= 0 && view.cpuTime - cpuBefore > seen.elapsed / 4 * 3;
        if (!sameRun || view.cpuAtRunStart < 0) view.cpuAtRunStart = view.cpuTime - (busy ? view.heldFor : 0);
        view.cpuOfRun = view.cpuTime < 0 ? -1 : view.cpuTime - view.cpuAtRunStart;
        long allocated = m == null ? 0 : Management.allocatedBytes(m);
        view.allocatedBeforePass = sameM ? view.allocated : allocated;
        if (!sameRun) view.allocatedBeforeRun = view.allocatedBeforePass;
        view.allocated = allocated;

        OsThread os = m == null ? null : m.os();
        boolean hurried =
                seen.idleProcessors == 0 || seen.spareThreads == 0 || view.retiring || view.heldFor >= UNHURRIED_NANOS;
        if (m == null) view.activity = Activity.IDLE;
        else if (os == null || !view.sameG) view.activity = Activity.SWITCHING;
        else
            view.activity = hurried && !(busy && seen.elapsed < UNHURRIED_NANOS / 4) && isBlocked(m, os, view)
                    ? Activity.BLOCKED
                    : Activity.COMPUTING;
        view.waitsInJvm = os != null && view.activity == Activity.BLOCKED && !os.isInNativeCall();

        Fiber fiber = m != null && view.activity == Activity.COMPUTING && busy ? m.mounted() : null;
        if (fiber != null) fiber.lastLongRun = view.heldFor;
    }

    private static void lookAtQueue(Watched view, boolean sameRun, long now) {
        Processor p = view.p;
        int departed = p.ringDepartures();
        int inRing = p.queued();
        view.queued = p.waiting();
        if (!sameRun || view.queued <= inRing) view.nextSince = now;
        view.queueWait = Math.max(view.age.at(now, departed + inRing, departed), now - view.nextSince);
        view.nextTimer = p.nextTimer();

        long slices = p.slices();
        if (slices != view.slices || view.endsChain) view.sliceStart = now;
        view.slices = slices;
        view.chainFor = view.machine != null && view.runStart > view.sliceStart ? now - view.sliceStart : 0;
    }

    /** Records that an M lost its P while it was waiting inside the JVM. */
    void noteWaitInJvm(Machine m) {
        waitingInJvm.add(m);
    }

    private int countWaitsInJvm() {
        for (int i = waitingInJvm.size() - 1; i >= 0; i--) {
            if (!waitingInJvm.get(i).isBlocked()) waitingInJvm.remove(i);
        }
        return waitingInJvm.size();
    }

    /**
     * Whether the M is blocked by its own G. Delays caused by the freezer do not count: a JVMTI call stalls every
     * switch.
     */
    private boolean isBlocked(Machine m, OsThread os, Watched view) {
        return !freezer.isBusy() && !m.isClaimed() && os.isBlocked(view.cpuTime, view.heldFor);
    }

    /**
     * Finds the Ms whose goroutines have returned from blocking and then computed for a slice without a P. It also
     * samples the CPU time of every M that runs without one.
     */
    List<Machine> computingWithNoP(long now) {
        if (now < nextSearch) return List.of();
        long slice = scheduler.settings().slice();
        long start = scheduler.now();
        List<Machine> found = new ArrayList<>();
        var before = blocked;
        blocked = new IdentityHashMap<>();
        for (Machine m : scheduler.machines()) {
            if (m.mounted() == null || !(m.isBlocked() || (m.isPreempted() && !m.isClaimed()))) continue;
            long cpu = m.sampleCpuTime(Long.MAX_VALUE);
            if (!m.isBlocked()) continue;
            long since = before.getOrDefault(m, cpu);
            if (cpu - since >= slice) found.add(m);
            else blocked.put(m, since);
        }
        // Bounded, since a collection or a first use of the management classes may have stretched this search.
        nextSearch = now + Math.max(slice, Math.min(SEARCH_PART * (scheduler.now() - start), MAX_SEARCH_PERIOD));
        return found;
    }
}
