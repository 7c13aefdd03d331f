package dev.gosched.internal.preempt;

import static dev.gosched.internal.queue.TimerHeap.NEVER;

import dev.gosched.internal.jvm.Backoff;
import dev.gosched.internal.jvm.OnDemandThread;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.netpoll.Netpoller;
import dev.gosched.internal.sched.Goroutine;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Poller;
import dev.gosched.internal.sched.Scheduler;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The system monitor: a thread with no P. On each pass the {@link Observer} looks at the Ps, the {@link Policy}
 * decides, and the {@link Enforcer} acts.
 */
final class Sysmon implements OnDemandThread.Service {
    private static final long MIN_PERIOD = 20_000;
    private static final long MAX_PERIOD = 10_000_000;

    // With no P idle, a goroutine may be waiting for sysmon to free one.
    private static final long SATURATED_PERIOD = 1_000_000;

    // It takes two looks to tell that an M is stuck, so the second comes sooner when the last P has just been taken.
    private static final long ALERTED_PERIOD = 250_000;

    // Being woken from a deep sleep costs more than a few timed sleeps do.
    private static final int PAUSES_BEFORE_DEEP_SLEEP = 5;

    // Each look takes a core from an M. After this many with no hand-off they come less often.
    private static final int LOOKS_UNTIL_CALM = 200;
    private static final int CALM_FACTOR = 4;

    private enum Sleep {
        SHORT,
        /** Ends when the last idle P is taken. */
        LONG,
        /** Ends when any P is taken. */
        DEEP
    }

    private final Scheduler scheduler;
    private final @Nullable Netpoller netpoller;
    private final Preemption jobs;
    private final Freezer freezer;
    private final OnDemandThread thread = new OnDemandThread("gosched-sysmon", this);
    private final LateWakeUps lateWakeUps = new LateWakeUps();
    private volatile Sleep sleep = Sleep.SHORT;
    private volatile boolean wasSaturated;
    private volatile boolean wasBusy;
    private long quietPauses;
    private long calmLooks;

    Sysmon(Scheduler scheduler, @Nullable Netpoller netpoller, Preemption jobs, Freezer freezer) {
        this.scheduler = scheduler;
        this.netpoller = netpoller;
        this.jobs = jobs;
        this.freezer = freezer;
    }

    /** Waits out a shortage of threads or memory. Only sysmon would try again to start an M, so work could be lost without it. */
    void start() {
        while (!thread.start()) Backoff.parkNanos(MAX_PERIOD);
    }

    @Override
    public boolean isIdle() {
        return scheduler.isIdle();
    }

    /** Has sysmon queue a woken G, for a caller with almost no stack left. */
    void readyLater(Goroutine g) {
        lateWakeUps.add(g);
        thread.unpark();
    }

    /**
     * Called when a P leaves the idle list. It sets its flags and then reads {@code sleep}; {@link #pause} does the
     * reverse.
     */
    void becameBusy(boolean last) {
        start();
        if (!wasBusy) wasBusy = true;
        if (last && !wasSaturated) wasSaturated = true;
        Sleep current = sleep;
        if (current == Sleep.DEEP || (last && current == Sleep.LONG)) {
            sleep = Sleep.SHORT;
            thread.unpark();
        }
    }

    @Override
    public void run() {
        Observer observer = new Observer(scheduler, freezer);
        Enforcer enforcer = new Enforcer(scheduler, jobs, observer, freezer);
        Holders holders = new Holders(jobs, scheduler.settings().slice());
        Housekeeping housekeeping = new Housekeeping(scheduler);
        Poller.Session polling = netpoller == null ? null : netpoller.open(Thread.currentThread());
        long slice = scheduler.settings().slice();
        long period = MAX_PERIOD;
        long lastPass = 0;
        long nextPass = NEVER;
        long quietUntil = 0;
        while (!thread.tryEnd()) {
            try {
                long now = scheduler.now();
                // An M that is cutting in may be stuck, with the P, on a lock that a frozen job holds.
                if (!jobs.isPreempting()) freezer.noteProgress(now);
                lateWakeUps.deliverTo(scheduler);
                if (netpoller != null && polling != null) netpoller.backstop(polling);

                // A whole pass costs tens of microseconds, so most of the time a glance has to do.
                boolean handedOff = false;
                if ((observer.glance(now) && now >= quietUntil)
                        || now >= Math.min(nextPass, lastPass + Math.min(slice, MAX_PERIOD))) {
                    housekeeping.run(now);
                    Observation seen = observer.look(now);
                    jobs.decide(seen, observer.processors());
                    handedOff = enforcer.act(seen);
                    for (Machine m : observer.computingWithNoP(now)) enforcer.bringBack(m);
                    holders.startIfNeeded();
                    if (handedOff) calmLooks = 0;

                    lastPass = now;
                    quietUntil = seen.leavesShortWork && !handedOff ? now + slice / 5 : 0;
                    nextPass = seen.nextPass;
                }
                scheduler.lookForWork(); // in case an M could not be started
                period = handedOff ? MIN_PERIOD : Math.min(2 * period, MAX_PERIOD);
                if (pause(period, nextPass)) period = Math.min(period, ALERTED_PERIOD / 2);
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            }
        }
    }

    /** True if {@link #becameBusy} ended the pause. */
    private boolean pause(long period, long dueAt) {
        boolean saturated = wasSaturated;
        if (wasBusy) quietPauses = 0;
        boolean busy = quietPauses++ < PAUSES_BEFORE_DEEP_SLEEP;
        wasSaturated = false;
        wasBusy = false;
        long nanos = Math.min(MAX_PERIOD, Math.max(dueAt - scheduler.now(), MIN_PERIOD));
        long saturatedPeriod = Math.clamp(scheduler.settings().slice() / 2, MIN_PERIOD, SATURATED_PERIOD);

        // Publish the kind of sleep, and then look: if a P is taken meanwhile, either we see that or its taker wakes
        // us.
        sleep = saturated ? Sleep.SHORT : busy ? Sleep.LONG : Sleep.DEEP;
        int idleProcs = scheduler.idleProcs();
        // Groups are measured by sampling, and held to their limits even beside idle Ps.
        saturated |= idleProcs == 0 || (jobs.hasGroups() && idleProcs < scheduler.procs());
        if (saturated) {
            sleep = Sleep.SHORT;
            if (calmLooks++ >= LOOKS_UNTIL_CALM) saturatedPeriod *= CALM_FACTOR;
            nanos = Math.min(nanos, Math.min(period, saturatedPeriod));
        } else if (sleep == Sleep.DEEP) {
            if (idleProcs >= scheduler.procs() && !scheduler.needsMachine() && dueAt == NEVER && lateWakeUps.isEmpty())
                nanos = scheduler.settings().idleTimeout();
            else sleep = Sleep.LONG;
            calmLooks = 0;
        }
        Thread.interrupted();
        LockSupport.parkNanos(nanos);
        return !saturated && sleep == Sleep.SHORT;
    }
}
