package dev.gosched.bench.workload;

import dev.gosched.Go;
import java.time.Duration;
import java.util.concurrent.FutureTask;

/** The little that workloads shared between gosched and the JDK need from a scheduler. */
public enum Scheduler {
    GOSCHED {
        @Override
        void start(Work task) {
            Go.go(task::run);
        }

        @Override
        void runAndWait(Work task) {
            Go.run(task::run);
        }

        @Override
        void sleep(Duration duration) {
            Go.sleep(duration);
        }

        @Override
        void yieldNow() {
            Go.yieldNow();
        }

        @Override
        int procs() {
            return Go.maxProcs();
        }
    },

    JDK {
        @Override
        void start(Work task) {
            Thread.startVirtualThread(task.unchecked());
        }

        @Override
        void runAndWait(Work task) throws Exception {
            var outcome = new FutureTask<>(task.unchecked(), true);
            Thread.startVirtualThread(outcome);
            outcome.get();
        }

        @Override
        void sleep(Duration duration) throws InterruptedException {
            Thread.sleep(duration);
        }

        @Override
        @SuppressWarnings("ThreadPriorityCheck") // Yielding is what is measured.
        void yieldNow() {
            Thread.yield();
        }

        @Override
        int procs() {
            int cores = Runtime.getRuntime().availableProcessors();
            return Integer.getInteger("jdk.virtualThreadScheduler.parallelism", cores);
        }
    };

    abstract void start(Work task);

    abstract void runAndWait(Work task) throws Exception;

    abstract void sleep(Duration duration) throws InterruptedException;

    abstract void yieldNow();

    abstract int procs();

    /** Runs a workload's main task where its case asks: on this scheduler, or on the caller. */
    void main(Run run, Work task) throws Exception {
        if (run.onPlatformThread()) {
            task.run();
        } else {
            runAndWait(task);
        }
    }
}
