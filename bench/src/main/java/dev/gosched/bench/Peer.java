package dev.gosched.bench;

import dev.gosched.bench.workload.Blocking;
import dev.gosched.bench.workload.Callers;
import dev.gosched.bench.workload.ColdStart;
import dev.gosched.bench.workload.CpuGroups;
import dev.gosched.bench.workload.EndlessHogs;
import dev.gosched.bench.workload.Fairness;
import dev.gosched.bench.workload.Floor;
import dev.gosched.bench.workload.GoschedChannels;
import dev.gosched.bench.workload.GoschedPrograms;
import dev.gosched.bench.workload.GoschedShapes;
import dev.gosched.bench.workload.GoschedSync;
import dev.gosched.bench.workload.GoschedTasks;
import dev.gosched.bench.workload.GoschedWork;
import dev.gosched.bench.workload.Hogs;
import dev.gosched.bench.workload.Holders;
import dev.gosched.bench.workload.JdkQueues;
import dev.gosched.bench.workload.JdkSync;
import dev.gosched.bench.workload.JdkTasks;
import dev.gosched.bench.workload.JoxChannels;
import dev.gosched.bench.workload.KotlinChannels;
import dev.gosched.bench.workload.KotlinPrograms;
import dev.gosched.bench.workload.KotlinTasks;
import dev.gosched.bench.workload.LongJobs;
import dev.gosched.bench.workload.Models;
import dev.gosched.bench.workload.Run;
import dev.gosched.bench.workload.Scheduler;
import dev.gosched.bench.workload.TreeHash;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A runtime or library under comparison. */
enum Peer {
    GOSCHED,
    GO,
    JDK,
    JOX,
    KOTLIN;

    interface Workload {
        void perform(Run run) throws ReflectiveOperationException;
    }

    /** The objects whose public methods are this peer's workloads. Go's are in its own program. */
    private List<Object> providers() {
        return switch (this) {
            case GOSCHED ->
                List.of(
                        new GoschedTasks(),
                        new GoschedChannels(),
                        new GoschedPrograms(),
                        new GoschedWork(),
                        new GoschedShapes(),
                        new TreeHash.OnGosched(),
                        new Models(),
                        new Callers(),
                        new CpuGroups(),
                        new GoschedSync(),
                        new Hogs(Scheduler.GOSCHED),
                        new Blocking(Scheduler.GOSCHED),
                        new Fairness(Scheduler.GOSCHED),
                        new LongJobs(Scheduler.GOSCHED),
                        new Holders(Scheduler.GOSCHED),
                        new EndlessHogs(Scheduler.GOSCHED),
                        new ColdStart.OnGosched());
            case GO -> List.of();
            case JDK ->
                List.of(
                        new JdkTasks(),
                        new JdkQueues(),
                        new JdkSync(),
                        new Floor(),
                        new TreeHash.OnJdk(),
                        new Hogs(Scheduler.JDK),
                        new Blocking(Scheduler.JDK),
                        new Fairness(Scheduler.JDK),
                        new LongJobs(Scheduler.JDK),
                        new Holders(Scheduler.JDK),
                        new EndlessHogs(Scheduler.JDK),
                        new ColdStart.OnJdk());
            case JOX -> List.of(new JoxChannels());
            case KOTLIN -> List.of(new KotlinTasks(), new KotlinChannels(), new KotlinPrograms());
        };
    }

    Optional<Workload> workload(String name) {
        for (Object provider : providers()) {
            for (Method method : provider.getClass().getMethods()) {
                if (method.getName().equals(name)) {
                    return Optional.of(run -> method.invoke(provider, run));
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
