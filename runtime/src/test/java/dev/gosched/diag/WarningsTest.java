package dev.gosched.diag;

import static dev.gosched.Go.go;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.CpuGroup;
import dev.gosched.Go;
import dev.gosched.internal.sched.Machine;
import dev.gosched.sync.Mutex;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WarningsTest {
    private static final String SOON = "-Dgosched.warnAfter=200ms";

    @Test
    void aLongRunAndALockCycleAreReportedWithTheProgramsFrames() {
        String printed = ChildJvm.of(Troubled.class)
                .flags(SOON, "-Dgosched.procs=2")
                .run()
                .succeeded();
        assertThat(printed)
                .containsPattern(
                        "gosched: goroutine \\d+ \"run\\?away\" of the CPU group \"a\\?\\[2J\" has computed .*\n(\tat .*\n)*\tat .*WarningsTest.spin")
                .containsPattern("gosched: lock cycle:\ngoroutine \\d+ waits for .*\n(\tat .*\n)*\tat .*Troubled\\.")
                .contains("waits for ReentrantLock@", "waits for the monitor of java.lang.Object@")
                .containsOnlyOnce("has computed")
                .doesNotContain("frozen", "starving");
    }

    @Test
    void aStarvedGoroutineIsReportedAndCountsInTheLatency() {
        String printed = ChildJvm.of(Starved.class)
                .flags(SOON, "-Dgosched.procs=1", "-Dgosched.slice=1h")
                .run()
                .succeeded();
        assertThat(printed).containsPattern("goroutine \\d+ \"victim\" is starving.*\n(\tat .*\n)*\tat .*Starved\\.");
    }

    @Test
    void aPreemptedGoroutineThatCannotBeFrozenCostsOneLine() {
        String printed = ChildJvm.of(Preempted.class)
                .flags("-XX:+UseSerialGC", "-Dgosched.procs=1")
                .run()
                .succeeded();
        assertThat(printed).hasLineCount(1).contains("cannot be frozen without -XX:+UseG1GC");
    }

    @Test
    void aHealthyServicePrintsNothing() {
        var result = ChildJvm.of(Healthy.class).flags(SOON, "-Dgosched.procs=2").run();
        result.succeeded();
        assertThat(result.err()).isEmpty();
    }

    @SuppressWarnings("InfiniteLoop")
    private static void spin() {
        while (true) Thread.onSpinWait();
    }

    /** Runs the program until it has printed all these, and copies its standard error to the standard output. */
    private static void untilPrinted(Runnable program, String... texts) {
        var err = new ByteArrayOutputStream();
        PrintStream real = System.err;
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            program.run();
            for (String text : texts)
                Await.until(text, () -> err.toString(UTF_8).contains(text));
        } finally {
            System.setErr(real);
            System.out.print(err.toString(UTF_8));
        }
    }

    static final class Troubled {
        private static final ReentrantLock LOCK = new ReentrantLock();
        private static final Object MONITOR = new Object();

        public static void main(String[] args) {
            untilPrinted(Troubled::start, "has computed", "lock cycle");
        }

        @SuppressWarnings("LockNotBeforeTry")
        private static void start() {
            CpuGroup.named("a\033[2J")
                    .run(() -> go(() -> {
                        Thread.currentThread().setName("run\naway");
                        spin();
                    }));
            go(() -> {
                LOCK.lock();
                go(() -> {
                    synchronized (MONITOR) {
                        LOCK.lock();
                    }
                });
                Await.until("the other has the monitor", LOCK::hasQueuedThreads);
                synchronized (MONITOR) {
                    LOCK.unlock();
                }
            });
        }
    }

    static final class Starved {
        @SuppressWarnings("ThreadPriorityCheck")
        public static void main(String[] args) {
            untilPrinted(
                    () -> go(() -> {
                        Thread.currentThread().setName("victim");
                        go(() -> {
                            while (true) Machine.checkpoint(); // takes the P back if loading a class has cost it that
                        });
                        while (true) Thread.yield();
                    }),
                    "is starving");
            SchedulerMXBean scheduler = Diagnostics.scheduler();
            long oldest = scheduler.getOldestRunnableNanos();
            assertThat(oldest).isGreaterThan(200_000_000);
            assertThat(scheduler.getLatencyP99Nanos()).isGreaterThan(200_000_000);
        }
    }

    static final class Preempted {
        public static void main(String[] args) {
            untilPrinted(
                    () -> {
                        go(WarningsTest::spin);
                        go(WarningsTest::spin);
                    },
                    "frozen");
        }
    }

    /** It has long waits for a latch and a lock, and a group that is held back by its limit. */
    static final class Healthy {
        public static void main(String[] args) throws InterruptedException {
            var never = new CountDownLatch(1);
            var mutex = new Mutex();
            go(() -> {
                mutex.lock();
                go(mutex::lock);
                never.await();
            });
            CpuGroup.named("backup").setLimit(0.2).run(() -> {
                for (int i = 0; i < 50; i++) go(WarningsTest::spin);
            });
            go(() -> {
                while (true) Go.sleep(Duration.ofMillis(5));
            });
            Thread.sleep(3500); // three looks, by which each kind of trouble is reported
        }
    }
}
