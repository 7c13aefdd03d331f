package dev.gosched.testing;

import dev.gosched.Body;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.sched.Scheduler;
import dev.gosched.internal.sched.Settings;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import dev.gosched.testing.ThreadKind.Started;
import java.util.Map;

/**
 * A scheduler for one test, with no sysmon: no other test's goroutines are in its queues, and nothing but blocking and
 * yielding takes a goroutine off its P. What its goroutines start stays on it.
 */
public final class OwnScheduler {
    private final Scheduler scheduler;

    public OwnScheduler(int procs) {
        var settings = Map.of(
                "gosched.procs", Integer.toString(procs),
                "gosched.sysmon", "false",
                "gosched.switch", System.getProperty("gosched.switch", "direct"));
        scheduler = Assembly.create(Settings.from(settings::get));
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** Starts a goroutine. From a thread that is not this scheduler's, it goes to the global queue. */
    public Started<Void> start(Body body) {
        var started = new Started<Void>();
        scheduler.spawn(new ScopedGoroutine(Scope.ROOT) {
            @Override
            protected void runBody() {
                started.run(Await.callable(body));
            }
        });
        return started;
    }

    /** Runs a goroutine to its end, and throws its failure. */
    public void run(Body body) {
        start(body).join();
    }
}
