package dev.gosched.internal.observe;

import dev.gosched.diag.DiagnosticsProvider;
import dev.gosched.diag.GoroutineInfo;
import dev.gosched.diag.LatencyFeed;
import dev.gosched.diag.SchedulerMXBean;
import dev.gosched.diag.Stall;
import dev.gosched.internal.sched.Scheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Answers the public diagnostics. A subclass says which scheduler they are about. */
public abstract class Answers implements DiagnosticsProvider {
    protected Answers() {}

    /** The scheduler of the caller's M, or else the shared one. */
    protected abstract Scheduler current();

    protected abstract Scheduler shared();

    @Override
    public List<GoroutineInfo> dump() {
        return Census.of(current());
    }

    @Override
    public String dumpText() {
        return Census.dump(current()).text();
    }

    @Override
    public List<GoroutineInfo> leaks() {
        return Reachability.leaks(current());
    }

    @Override
    public List<Stall> blame() {
        return Blame.culprits();
    }

    @Override
    public LatencyFeed latencyFeed() {
        shared();
        return Latency.SHARED.feed();
    }

    @Override
    public SchedulerMXBean scheduler() {
        return new SchedulerBean(shared());
    }

    @Override
    public void trace(Duration length, Path file) throws IOException, InterruptedException {
        Tracing.record(shared(), length, file);
    }
}
