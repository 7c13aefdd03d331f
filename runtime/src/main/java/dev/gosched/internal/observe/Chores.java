package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.observe.warn.Check;
import dev.gosched.internal.observe.warn.LongRuns;
import dev.gosched.internal.observe.warn.Starvation;
import dev.gosched.internal.observe.warn.Unfrozen;
import dev.gosched.internal.observe.warn.Watchdog;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Looks once a second for a deadlock and other trouble, and for somebody who wants to watch: the command line, JMX or the Flight Recorder. So a short program
 * loads none of this, and a long one only what is used.
 */
final class Chores implements Runnable {
    private static final long PERIOD = 1_000_000_000;
    private static final String DEADLOCK_CHECK = "gosched.deadlockCheck";

    private static volatile boolean followsLatency;

    private final Scheduler scheduler;
    private final boolean checksEagerly =
            "eager".equalsIgnoreCase(System.getProperty(DEADLOCK_CHECK, "").strip());
    private final boolean checksDeadlocks =
            checksEagerly || Settings.Source.SYSTEM.choice(DEADLOCK_CHECK, "true", "false", true);
    private final boolean warns = Settings.Source.SYSTEM.choice("gosched.warnings", "true", "false", true);
    private final long warnAfter = Settings.Source.SYSTEM.nanos("gosched.warnAfter", 10 * PERIOD);
    private @Nullable DeadlockWatch deadlocks;
    private @Nullable Watchdog watchdog;
    private boolean hasBean;
    private boolean hasPeriodicEvent;

    private Chores(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static void start(Scheduler scheduler) {
        long tracePeriod = Settings.Source.SYSTEM.nanos("gosched.schedtrace", 0);
        if (tracePeriod > 0) SchedTrace.start(scheduler, tracePeriod);
        ServiceThreads.create("gosched-chores", new Chores(scheduler)).start();
    }

    static void followLatency() {
        followsLatency = true;
    }

    /** Waits out interrupts, which mean nothing to our own threads. */
    static void pause(long nanos) {
        long end = Clock.SYSTEM.after(nanos);
        for (long left = nanos; left > 0; left = end - Clock.SYSTEM.now()) {
            Thread.interrupted();
            LockSupport.parkNanos(left);
        }
    }

    @Override
    public void run() {
        while (true) {
            try {
                pause(PERIOD);
                if (ServiceThreads.mayLoadClasses()) look();
            } catch (Throwable failure) {
                ServiceThreads.survive(failure);
            }
        }
    }

    private void look() {
        Console.answerIfCalled(scheduler);
        if (followsLatency) Latency.SHARED.adjust(scheduler.stats().dispatches());
        if (!hasPeriodicEvent && Flight.isRecorderUp()) {
            hasPeriodicEvent = true;
            Flight.addPeriodicEvents(scheduler);
        }
        if (!hasBean && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
            hasBean = true;
            new SchedulerBean(scheduler).register();
        }
        if (checksDeadlocks) {
            if (deadlocks == null) deadlocks = new DeadlockWatch(scheduler, checksEagerly);
            deadlocks.look();
        }
        if (warns) {
            if (watchdog == null) watchdog = new Watchdog(checks());
            watchdog.look(scheduler.now());
        }
    }

    private List<Check> checks() {
        return List.of(
                new Unfrozen(scheduler),
                new LongRuns(scheduler, warnAfter),
                new Starvation(scheduler, warnAfter),
                new LockCycleWatch(scheduler, warnAfter));
    }
}
