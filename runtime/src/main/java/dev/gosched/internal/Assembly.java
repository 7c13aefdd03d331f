package dev.gosched.internal;

import dev.gosched.internal.adopt.JdkPool;
import dev.gosched.internal.group.GroupSetting;
import dev.gosched.internal.jvm.Requirements;
import dev.gosched.internal.jvm.threads.DefaultScheduler;
import dev.gosched.internal.jvm.threads.Preflight;
import dev.gosched.internal.jvm.threads.TrialRun;
import dev.gosched.internal.netpoll.Netpoller;
import dev.gosched.internal.observe.Answers;
import dev.gosched.internal.observe.Observers;
import dev.gosched.internal.os.ProcessFence;
import dev.gosched.internal.preempt.Preemption;
import dev.gosched.internal.sched.Clock;
import dev.gosched.internal.sched.Machine;
import dev.gosched.internal.sched.Poller;
import dev.gosched.internal.sched.Preemptor;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import org.jspecify.annotations.Nullable;

/** Puts a runtime together from its parts, and keeps the one that the process shares. */
public final class Assembly {
    private static volatile @Nullable Assembly shared;

    private final Scheduler scheduler;
    private final JdkPool pool;
    private final @Nullable Netpoller netpoller;
    private final @Nullable Preemption preemption;
    private boolean isJdkDefault;

    /** The JDK has one set of pollers, so only the shared scheduler gets a netpoller. */
    private Assembly(Settings settings, boolean isShared) {
        scheduler = new Scheduler(settings, Clock.SYSTEM);
        pool = new JdkPool(scheduler);
        netpoller = isShared ? new Netpoller(scheduler) : null;
        preemption = settings.sysmon() ? new Preemption(scheduler, netpoller) : null;
        scheduler.connect(
                pool, netpoller != null ? netpoller : Poller.NONE, preemption != null ? preemption : Preemptor.NONE);
    }

    private Assembly start() {
        if (preemption != null) preemption.start();
        return this;
    }

    /** A scheduler apart from the shared one, with no observers. */
    public static Scheduler create(Settings settings) {
        return new Assembly(settings, false).start().scheduler;
    }

    /** The scheduler of the caller's M, or else the shared one. */
    public static Scheduler current() {
        Requirements.check();
        Machine m = Machine.current();
        return m != null ? m.scheduler() : shared();
    }

    /** The process's own scheduler, which starts on first use. */
    public static Scheduler shared() {
        Assembly runtime = shared;
        return (runtime != null ? runtime : startShared(false)).scheduler;
    }

    /** Starts the shared scheduler in place of the JDK's pool, which is safe only before the program runs. */
    public static synchronized void startAsJdkDefault() {
        startShared(true).becomeJdkDefault();
    }

    private static synchronized Assembly startShared(boolean asJdkDefault) {
        Assembly runtime = shared;
        if (runtime != null) return runtime;
        Requirements.check();
        Preflight preflight = Preflight.begin();
        Settings settings = Settings.fromSystemProperties();
        GroupSetting.apply(System.getProperty(GroupSetting.NAME, ""));
        // Sysmon normally does this; without it, every gate entry would need a fence.
        if (!settings.sysmon()) ProcessFence.link();
        runtime = new Assembly(settings, true);
        preflight.finish();
        runtime.start();
        if (asJdkDefault) runtime.becomeJdkDefault();
        else runtime.checkWith(runtime.pool);
        Observers.start(runtime.scheduler);
        shared = runtime;
        return runtime;
    }

    /** If this fails, the JDK keeps its own pool. */
    private void becomeJdkDefault() {
        if (isJdkDefault) return;
        DefaultScheduler.replaceWith(pool);
        try {
            if (shared == null) checkWith(null);
            if (netpoller != null) netpoller.followSockets();
            isJdkDefault = true;
        } finally {
            if (!isJdkDefault) DefaultScheduler.restore();
        }
    }

    private void checkWith(@Nullable JdkPool chosen) {
        TrialRun.check(chosen);
        scheduler.forgetTrialRun();
    }

    /** Serves {@code Diagnostics}, which cannot call the observers itself because they use its records. */
    public static final class Diagnosis extends Answers {
        public Diagnosis() {}

        @Override
        protected Scheduler current() {
            return Assembly.current();
        }

        @Override
        protected Scheduler shared() {
            return Assembly.shared();
        }
    }
}
