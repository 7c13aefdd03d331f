package dev.gosched.internal.observe;

import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.SchedulerListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entry point to this package. It starts the observers, and lets any number share the scheduler's one listener. */
public final class Observers {
    // Guarded by the class.
    private static final List<SchedulerListener> LISTENERS = new ArrayList<>();
    private static @Nullable Scheduler observed;

    private Observers() {}

    /** Called as the shared scheduler starts, before any goroutine. Every program pays for what is done here. */
    public static void start(Scheduler scheduler) {
        String trace = System.getProperty("gosched.trace", "");
        if (!trace.isBlank()) Tracing.untilExit(scheduler, trace);
        Chores.start(scheduler);
        scheduler.setStallListener(Blame.SHARED);
        observe(scheduler);
    }

    /** The listener hears the shared scheduler from now on, or from its start. It slows every switch until removed. */
    public static synchronized void add(SchedulerListener listener) {
        LISTENERS.add(listener);
        install();
    }

    /** Calls that have begun may still arrive. */
    public static synchronized void remove(SchedulerListener listener) {
        LISTENERS.remove(listener);
        install();
    }

    private static synchronized void observe(Scheduler scheduler) {
        observed = scheduler;
        install();
    }

    private static void install() {
        if (observed == null) return;
        SchedulerListener all = null;
        for (SchedulerListener listener : LISTENERS) all = all == null ? listener : new ListenerPair(all, listener);
        observed.setListener(all);
    }
}
