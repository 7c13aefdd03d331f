package dev.gosched.diag;

import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.DeadlockException;
import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scenario has a JVM of its own, with a small heap and no goroutines of other tests. */
@Tag("slow")
class StuckProgramsTest {
    private static final String EAGER = "-Dgosched.deadlockCheck=eager";

    @Test
    void buggyProgramsThrowWithWhatEachGoroutineWaitsFor() {
        inChild(Deadlocks.class, EAGER);
    }

    @Test
    void programsThatSomethingMayYetWakeDoNotThrow() {
        inChild(NoDeadlocks.class, EAGER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--finalization=disabled", "-XX:+UseSerialGC"})
    void leaksAreThoseOfTheBuggyProgramsAlone(String flag) {
        inChild(Leaks.class, flag);
    }

    @Test
    void plainVirtualThreadsLeakToo() {
        inChild(PlainLeaks.class);
    }

    @Test
    void anExecutorsThreadsLeakTooAndTheCheckLosesNoneOfItsTasks() {
        inChild(ExecutorLeaks.class);
    }

    @Test
    void aCheckLosesNoWakeUpAndNoCancellation() {
        inChild(Churn.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+DisableExplicitGC", "-XX:+UseZGC"})
    void leaksRefusesWhereItCouldFindNone(String flag) {
        var result = ChildJvm.of(PlainLeaks.class).flags(flag).run();
        assertThat(result.err()).contains("IllegalStateException: finding leaks takes a full collection", flag);
    }

    private static void inChild(Class<?> main, String... flags) {
        var result = ChildJvm.of(main)
                .flags("-Xmx128m", "-XX:TieredStopAtLevel=1", "-Dgosched.warnings=false")
                .flags(flags)
                .run();
        result.succeeded();
        assertThat(result.err()).isEmpty();
    }

    private static CompletableFuture<Void> startRun(Body main) {
        return CompletableFuture.runAsync(
                () -> Go.run(main), task -> Thread.ofPlatform().daemon().start(task));
    }

    /** Things for a platform thread to do later. */
    private static final class Outside {
        private final LinkedBlockingQueue<Runnable> actions = new LinkedBlockingQueue<>();
        private final List<CompletableFuture<Void>> runs = new ArrayList<>();

        void startRepairedPrograms() {
            for (Programs program : Programs.values()) runs.add(startRun(() -> program.run(true, actions::add)));
            Await.until("every twin waits for the outside", () -> actions.size() == Programs.values().length);
        }

        void letThemFinish() {
            actions.forEach(Runnable::run);
            runs.forEach(CompletableFuture::join);
        }
    }

    static final class Deadlocks {
        public static void main(String[] args) {
            Map<Programs, CompletableFuture<Void>> runs = new TreeMap<>();
            for (Programs program : Programs.values()) runs.put(program, startRun(() -> program.run(false, _ -> {})));
            runs.forEach((program, run) -> {
                Throwable thrown =
                        run.handle((_, failure) -> failure.getCause()).join();
                assertThat(thrown).as(program.name()).isInstanceOf(DeadlockException.class);
                assertThat(Pattern.compile("\\[(.*?), .*]")
                                .matcher(thrown.getMessage())
                                .results())
                        .map(heading -> heading.group(1))
                        .as(thrown.getMessage())
                        .containsExactlyInAnyOrderElementsOf(program.waitReasons);
                assertThat(thrown.getMessage()).contains("Programs.java:");
                boolean hasCycle =
                        program == Programs.MUTEX_LOCKED_TWICE || program == Programs.LOCKS_IN_OPPOSITE_ORDER;
                assertThat(thrown.getMessage().contains("lock cycle:")).isEqualTo(hasCycle);
            });
            // The inner run throws, and that ends the outer one.
            assertThatThrownBy(() -> Go.run(() -> Go.run(() -> select()))).isInstanceOf(DeadlockException.class);
        }
    }

    static final class NoDeadlocks {
        public static void main(String[] args) {
            var outside = new Outside();
            outside.startRepairedPrograms();
            Duration late = Duration.ofSeconds(2);
            var failure = new IllegalStateException("a sibling's");
            var timed = List.of(
                    startRun(() -> sleep(late)),
                    startRun(() -> Go.after(late).receive()),
                    startRun(() -> new CountDownLatch(1).await(late.toSeconds(), SECONDS)));
            Body fail = () -> {
                throw failure;
            };
            var interrupted = List.of(
                    startRun(() -> {
                        go(() -> {
                            Go.after(late).receive();
                            fail.run();
                        });
                        select();
                    }),
                    startRun(() -> {
                        afterFunc(late, fail);
                        select();
                    }));
            // A real deadlock among them shows that checks are being made.
            assertThatThrownBy(() -> Go.run(() -> select())).isInstanceOf(DeadlockException.class);

            timed.forEach(CompletableFuture::join);
            for (var run : interrupted) assertThatThrownBy(run::join).hasCause(failure);
            outside.letThemFinish();
        }
    }

    static final class Leaks {
        public static void main(String[] args) {
            var outside = new Outside();
            outside.startRepairedPrograms();
            assertThat(Diagnostics.leaks()).isEmpty();

            List<String> expected = new ArrayList<>();
            for (Programs program : Programs.values()) expected.addAll(program.waitReasons);
            var unwound = new AtomicInteger();
            Go.run(() -> {
                for (Programs program : Programs.values()) {
                    go(() -> {
                        try {
                            program.run(false, _ -> {});
                        } finally {
                            unwound.incrementAndGet();
                        }
                    });
                }
                Await.until("all are found", () -> Diagnostics.leaks().size() >= expected.size());
                assertThat(Diagnostics.leaks())
                        .map(GoroutineInfo::waitReason)
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(unwound).hasValue(0);
            });
            int inLocks = 3; // which an interrupt does not end
            Await.until("the run's end reaches the leaked", () -> unwound.get() == Programs.values().length - inLocks);
            outside.letThemFinish();
        }
    }

    static final class PlainLeaks {
        public static void main(String[] args) throws InterruptedException {
            Assembly.startAsJdkDefault();
            Chan<Integer> held = Chan.unbuffered();
            Thread.ofVirtual().name("leaked").start(() -> Chan.unbuffered().receive());
            Thread.ofVirtual().name("sound").start(held::receive);
            var executor = Executors.newThreadPerTaskExecutor(
                    Thread.ofVirtual().name("in an executor").factory());
            executor.execute(() -> held.receive());
            Await.until("the leak is found", () -> !Diagnostics.leaks().isEmpty());

            System.gc();
            assertThat(Diagnostics.leaks()).map(GoroutineInfo::name).containsExactly("leaked");
            assertThat(Diagnostics.dump())
                    .map(GoroutineInfo::name)
                    .containsExactly("leaked", "sound", "in an executor");
            held.send(1);
            held.send(2);
            executor.close();
        }
    }

    static final class ExecutorLeaks {
        private static final Chan<Integer> WORK = Chan.unbuffered();

        public static void main(String[] args) {
            Assembly.startAsJdkDefault();
            Chan<Integer> held = Chan.unbuffered();
            var executor = Executors.newVirtualThreadPerTaskExecutor();
            executor.execute(held::receive);
            executor.execute(() -> {
                Thread.currentThread().setName("leaked");
                new CompletableFuture<Void>().join();
            });
            Await.until("the leak is found", () -> !Diagnostics.leaks().isEmpty());

            var stop = new AtomicBoolean();
            var driver = CompletableFuture.runAsync(() -> {
                while (!stop.get()) {
                    var interrupted = new AtomicInteger();
                    try (var brief = Executors.newVirtualThreadPerTaskExecutor()) {
                        for (int i = 0; i < 20; i++) {
                            brief.execute(() -> {
                                try {
                                    WORK.receive();
                                } catch (CancellationException e) {
                                    interrupted.incrementAndGet();
                                }
                            });
                        }
                        for (int i = 0; i < 10; i++) WORK.send(i);
                        brief.shutdownNow();
                    }
                    assertThat(interrupted).hasValue(10);
                }
            });
            for (int i = 0; i < 20; i++) {
                assertThat(Diagnostics.leaks()).map(GoroutineInfo::name).containsExactly("leaked");
            }
            stop.set(true);
            driver.join();
            held.send(1);
            assertThat(executor.isTerminated()).isFalse();
        }
    }

    static final class Churn {
        public static void main(String[] args) {
            var stop = new AtomicBoolean();
            var started = new AtomicInteger();
            var ended = new AtomicInteger();
            var driver = CompletableFuture.runAsync(() -> {
                while (!stop.get()) {
                    Go.run(() -> {
                        Chan<Integer> work = Chan.unbuffered();
                        for (int i = 0; i < 20; i++) {
                            started.incrementAndGet();
                            go(() -> {
                                try {
                                    work.receive();
                                } finally {
                                    ended.incrementAndGet();
                                }
                            });
                        }
                        for (int i = 0; i < 10; i++) work.send(i);
                        Go.yieldNow();
                    });
                }
            });
            for (int i = 0; i < 15; i++) {
                Diagnostics.leaks();
                Diagnostics.dumpText();
            }
            stop.set(true);
            driver.join();
            Await.until("every goroutine has ended", () -> ended.get() == started.get() && Go.goroutineCount() == 0);
            assertThat(Diagnostics.dump()).isEmpty();
        }
    }
}
