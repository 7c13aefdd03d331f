package dev.gosched.diag;

import static dev.gosched.Go.go;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import dev.gosched.diag.GoroutineInfo.State;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LiveTest {
    @Test
    void blameNamesTheHogAndTheBlockedCall() {
        ChildJvm.of(Culprits.class).flags("-Dgosched.procs=1").run().succeeded();
    }

    @Test
    void aRunawayRegexIsChargedAllItsTimeAndShowsTheProgramsFrames() {
        ChildJvm.of(Runaway.class).flags("-Dgosched.procs=1").run().succeeded();
    }

    @Test
    void theFlightRecorderGetsFiguresAndStalls() {
        ChildJvm.of(Recorded.class).flags("-Dgosched.procs=1").run().succeeded();
    }

    @Test
    void theBeanAppearsOnceJmxIsUsed() throws Exception {
        long spawned = Diagnostics.scheduler().getSpawned();
        var server = ManagementFactory.getPlatformMBeanServer();
        var name = new ObjectName(SchedulerMXBean.NAME);
        Await.until("it is registered", () -> server.isRegistered(name));
        SchedulerMXBean bean = JMX.newMXBeanProxy(server, name, SchedulerMXBean.class);

        Await.until("a latency is sampled", () -> {
            for (int i = 0; i < 100; i++) Go.async(() -> 1).await();
            return bean.getLatencyMaxNanos() > 0;
        });

        assertThat(bean.getSpawned()).isGreaterThanOrEqualTo(spawned + 100);
        assertThat(bean.getLocalQueues()).hasSize(Go.maxProcs());
        assertThat(bean.dump()).contains("goroutine");
    }

    @Test
    void latencyIsTheTimeSpentInAQueue() {
        ChildJvm.of(Delayed.class)
                .flags("-Dgosched.procs=1", "-Dgosched.sysmon=false")
                .run()
                .succeeded();
    }

    @Test
    void schedtracePrintsGosLine() {
        var result = ChildJvm.of(Sleeper.class)
                .flags("-Dgosched.procs=3", "-Dgosched.schedtrace=20ms")
                .run();
        assertThat(result.err().lines().limit(2))
                .hasSize(2)
                .allMatch(
                        line -> line.matches(
                                "SCHED \\d+ms: gomaxprocs=3 idleprocs=\\d threads=\\d+ spinningthreads=\\d"
                                        + " idlethreads=\\d+ runqueue=\\d+ \\[ \\d+ \\d+ \\d+ ] schedticks=\\[ \\d+ \\d+ \\d+ ]"));
    }

    @Test
    void aProgramThatNobodyWatchesLoadsNeitherJmxServerNorRecorder() {
        assertThat(ChildJvm.of(Unwatched.class).flags("-verbose:class").run().succeeded())
                .contains("dev.gosched.internal.observe.Console")
                .doesNotContain("JmxMBeanServer ", "jdk.jfr.Event ", "jdk.jfr.internal.PlatformRecorder ");
    }

    private static void blockOn(Process child) throws IOException {
        child.getInputStream().read();
    }

    @SuppressWarnings("InfiniteLoop")
    private static void spin() {
        while (true) Thread.onSpinWait();
    }

    private static Optional<Stall> stall(Stall.Kind kind, String method) {
        return Diagnostics.blame().stream()
                .filter(stall -> stall.kind() == kind)
                .filter(stall -> stall.stack().stream()
                        .anyMatch(frame -> frame.getMethodName().equals(method)))
                .findFirst();
    }

    static final class Culprits {
        public static void main(String[] args) throws Exception {
            Process cat = new ProcessBuilder("cat").start();
            long start = System.nanoTime();
            var blocked = Go.async(() -> {
                Go.sleep(Duration.ofMillis(10));
                blockOn(cat);
                return true;
            });
            Await.until(
                    "the blocked call's time grows",
                    () -> stall(Stall.Kind.BLOCKED, "blockOn")
                            .filter(stall -> stall.longest().toMillis() >= 200)
                            .isPresent());
            assertThat(Diagnostics.dump()).map(GoroutineInfo::state).containsExactly(State.SYSCALL);
            cat.getOutputStream().close();
            blocked.await();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);

            go(LiveTest::spin);
            go(LiveTest::spin);
            Await.until(
                    "the hogs are blamed",
                    () -> stall(Stall.Kind.PREEMPTED, "spin")
                            .filter(stall ->
                                    stall.count() >= 10 && stall.total().toMillis() >= 100)
                            .isPresent());
            Await.until("a hog waits", () -> Diagnostics.dump().stream().anyMatch(g -> g.state() == State.PREEMPTED));
            assertThat(stall(Stall.Kind.BLOCKED, "blockOn").orElseThrow().total())
                    .isLessThan(elapsed);
        }
    }

    /** Others need the P only at first, so the regex is preempted then and never again. */
    static final class Runaway {
        public static void main(String[] args) {
            var started = new CountDownLatch(1);
            long start = System.nanoTime();
            go(() -> {
                started.countDown();
                search();
            });
            Await.until("it is blamed", () -> {
                if (started.getCount() == 0) Go.async(() -> 1).await();
                return stall(Stall.Kind.PREEMPTED, "search").isPresent();
            });
            Duration atFirst =
                    stall(Stall.Kind.PREEMPTED, "search").orElseThrow().total();
            Await.until("the charge grows", () -> {
                Stall stall = stall(Stall.Kind.PREEMPTED, "search").orElseThrow();
                return stall.total().minus(atFirst).toMillis() >= 300;
            });

            GoroutineInfo regex = Diagnostics.dump().getFirst();
            Duration charged =
                    stall(Stall.Kind.PREEMPTED, "search").orElseThrow().total();
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            assertThat(charged).isLessThan(elapsed);
            assertThat(regex.ran()).isBetween(Duration.ofMillis(300), elapsed);
            assertThat(Diagnostics.dumpText())
                    .containsPattern("goroutine \\d+ \\[(running|syscall), [\\d.]+m?s, CPU [\\d.]+m?s]")
                    .contains("Pattern$", "more frames", "Runaway.search");
        }

        private static boolean search() {
            return ("a".repeat(80) + "!").matches("((a+)+)+\\1b");
        }
    }

    static final class Recorded {
        public static void main(String[] args) {
            var figures = new CompletableFuture<RecordedEvent>();
            var stall = new CompletableFuture<RecordedEvent>();
            go(LiveTest::spin);
            go(LiveTest::spin);
            try (var recording = new RecordingStream()) {
                recording.enable("dev.gosched.Scheduler");
                recording.enable("dev.gosched.Stall");
                recording.onEvent("dev.gosched.Scheduler", figures::complete);
                recording.onEvent("dev.gosched.Stall", event -> {
                    // A hog that waits for one of the recorder's safepoints can also be reported as blocked.
                    if (event.getBoolean("preempted")
                            && event.getString("frames").contains("LiveTest.spin")) stall.complete(event);
                });
                recording.startAsync();
                assertThat(figures.join().getLong("goroutines")).isEqualTo(2);
                assertThat(stall.join().getLong("goroutine")).isPositive();
            }
        }
    }

    static final class Delayed {
        public static void main(String[] args) {
            SchedulerMXBean scheduler = Diagnostics.scheduler();
            assertThat(scheduler.getLatencyP50Nanos()).isZero();
            Duration delay = Duration.ofMillis(100);
            Go.run(() -> {
                for (int i = 0; i < 3000; i++) go(() -> {});
                for (long end = System.nanoTime() + delay.toNanos(); System.nanoTime() < end; ) Thread.onSpinWait();
            });
            Await.until("all have run", () -> Go.goroutineCount() == 0);
            assertThat(scheduler.getLatencyP50Nanos()).isGreaterThanOrEqualTo(delay.toNanos());
        }
    }

    /** Lasts until the chores have looked for every kind of client, after which they load the deadlock check. */
    static final class Unwatched {
        public static void main(String[] args) throws ReflectiveOperationException {
            Go.run(() -> {});
            Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
            find.setAccessible(true);
            while (find.invoke(Go.class.getClassLoader(), "dev.gosched.internal.observe.DeadlockWatch") == null) {
                Go.sleep(Duration.ofMillis(10));
            }
        }
    }

    static final class Sleeper {
        public static void main(String[] args) {
            Go.run(() -> Go.sleep(Duration.ofMillis(1500)));
        }
    }
}
