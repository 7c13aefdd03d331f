package dev.gosched.internal.observe;

import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.OnDemandThread;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.observe.warn.Check;
import dev.gosched.internal.observe.warn.LongRuns;
import dev.gosched.internal.observe.warn.Starvation;
import dev.gosched.internal.observe.warn.Unfrozen;
import dev.gosched.internal.observe.warn.Watchdog;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import dev.gosched.internal.scope.Cleaning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Checks once a second for a deadlock and other trouble, and for a client: the command line, JMX or the Flight
 * Recorder. A short program therefore loads none of that code, and a long one only what it uses.
 */
final class Chores implements OnDemandThread.Service {
    /** Of the copy of gosched that is on the class path, or is the agent. */
    static final String THREAD_NAME = "gosched-chores";

    private static final long PERIOD = 1_000_000_000;
    private static final String DEADLOCK_CHECK = "gosched.deadlockCheck";

    private static volatile boolean followsLatency;

    private final Scheduler scheduler;
    private final OnDemandThread thread =
            new OnDemandThread(Jdk.isLoadedForGood() ? THREAD_NAME : "gosched-bundled-chores", this);
    private final boolean checksEagerly =
            "eager".equalsIgnoreCase(System.getProperty(DEADLOCK_CHECK, "").strip());
    private final boolean checksDeadlocks =
            checksEagerly || Settings.Source.SYSTEM.choice(DEADLOCK_CHECK, "true", "false", true);
    private final boolean warns = Settings.Source.SYSTEM.choice("gosched.warnings", "true", "false", true);
    private final long warnAfter = Settings.Source.SYSTEM.nanos("gosched.warnAfter", 10 * PERIOD);
    private @Nullable DeadlockWatch deadlocks;
    private @Nullable Watchdog watchdog;
    private boolean hasBean;
    private final Map<Class<?>, Runnable> periodicEvents = new HashMap<>();

    private Chores(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static void start(Scheduler scheduler) {
        long tracePeriod = Settings.Source.SYSTEM.nanos("gosched.schedtrace", 0);
        if (tracePeriod > 0) SchedTrace.start(scheduler, tracePeriod);
        Chores chores = new Chores(scheduler);
        Runnable startThreads = new Runnable() { // linking a lambda would slow every start
                    @Override
                    public void run() {
                        chores.thread.start();
                        Blame.SHARED.start(scheduler);
                    }
                };
        scheduler.setOnMachineStart(startThreads);
        startThreads.run();
    }

    @Override
    public boolean isIdle() {
        return scheduler.isIdle();
    }

    @Override
    public boolean tryRelease() {
        for (Runnable hook : periodicEvents.values()) Flight.removePeriodicEvent(hook);
        periodicEvents.clear();
        if (hasBean) SchedulerBean.unregister();
        hasBean = false;
        Cleaning.retire();
        return true;
    }

    static void followLatency() {
        followsLatency = true;
    }

    /** Sleeps for the whole time, ignoring interrupts. */
    static void pause(long nanos) {
        long end = Clock.SYSTEM.after(nanos);
        for (long left = nanos; left > 0; left = end - Clock.SYSTEM.now()) {
            Thread.interrupted();
            LockSupport.parkNanos(left);
        }
    }

    @Override
    public void run() {
        while (!thread.tryEnd()) {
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
        if (Flight.isRecorderUp()) Flight.addPeriodicEvents(scheduler, periodicEvents);
        if (!hasBean && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
            hasBean = new SchedulerBean(scheduler).register();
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
