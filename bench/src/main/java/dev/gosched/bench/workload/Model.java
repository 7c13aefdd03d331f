package dev.gosched.bench.workload;

import dev.gosched.Go;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/**
 * A way of putting tasks on OS threads. A virtual thread inherits the scheduler of the one that starts it, so G-M and
 * G-M-P differ only in where the main task starts: neither gets gosched's direct switch or its reuse of threads.
 */
public enum Model {
    GMP {
        @Override
        void runAndWait(Work main) {
            Go.run(main::run);
        }
    },

    GM {
        @Override
        void runAndWait(Work main) throws Exception {
            var builder = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            builder.setAccessible(true);
            int machines =
                    Integer.getInteger("gosched.procs", Runtime.getRuntime().availableProcessors());
            try (var scheduler = new SharedQueueScheduler(machines)) {
                var outcome = new FutureTask<>(main.unchecked(), true);
                ((Thread.Builder) builder.newInstance(scheduler)).start(outcome);
                outcome.get();
            }
        }
    },

    THREAD_PER_TASK {
        @Override
        void runAndWait(Work main) throws Exception {
            main.run();
        }

        @Override
        void start(Work task) {
            Thread.ofPlatform().daemon().start(task.unchecked());
        }
    };

    private static final String PROPERTY = "bench.model";

    /** The JVM option that chooses it. */
    public String option() {
        return "-D" + PROPERTY + "=" + name();
    }

    static Model chosen() {
        return valueOf(System.getProperty(PROPERTY, GMP.name()));
    }

    abstract void runAndWait(Work main) throws Exception;

    void start(Work task) {
        Thread.startVirtualThread(task.unchecked());
    }
}
