package dev.gosched.testkit;

import static dev.gosched.Go.go;
import static dev.gosched.Go.goDetached;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.internal.sched.Machine;
import dev.gosched.sync.Mutex;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;

@SuppressWarnings("LockNotBeforeTry")
class FailureTest {
    private static final String NO_LIMIT = "under a debugger a simulation has no time limit";
    private static final Simulation IMPATIENT = Simulation.ofSeed(1).withTimeout(ofMillis(300));

    @Test
    void whatAnyGoroutineThrowsFailsTheSeed() {
        var thrown = new IOException("disk full");
        Body throwing = () -> {
            throw thrown;
        };
        assertThat(Failures.of(throwing)).hasCause(thrown).hasMessageContaining("disk full");
        assertThat(Failures.of(() -> go(throwing))).hasCause(thrown);
        assertThat(Failures.of(() -> goDetached(throwing))).hasCause(thrown);
        assertThat(Failures.of(() -> Thread.startVirtualThread(() -> Chan.buffered(-1))))
                .hasCauseInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aTasksFailureCountsUnlessItIsRead() {
        var thrown = new IOException("disk full");
        Callable<String> throwing = () -> {
            throw thrown;
        };
        assertThat(Failures.of(() -> Go.async(throwing))).hasCause(thrown);
        Simulation.ofSeeds(20)
                .run(() -> assertThatThrownBy(Go.async(throwing)::await).hasCause(thrown));
    }

    @Test
    void aDeadlockShowsEveryGoroutine() {
        SimulationFailure failure = Failures.of(() -> {
            go(FailureTest::receiveForEver);
            select();
        });
        assertThat(failure.getMessage())
                .containsSubsequence(
                        "seed 1: deadlock", "goroutine", "[select (no cases)]", "goroutine", "[chan receive]")
                .contains("FailureTest.receiveForEver(FailureTest.java:");
    }

    @Test
    void aSleeperIsLeftBehindBecauseTimeStopsAtTheEnd() {
        assertThat(Failures.of(() -> go(() -> sleep(ofSeconds(1)))))
                .hasMessageContainingAll("left goroutines behind", "[sleep]");
    }

    @Test
    void aGoroutineThatCanStillFinishIsNotLeftBehind() {
        var finished = new AtomicInteger();
        Simulation.ofSeeds(20).run(() -> go(() -> go(finished::incrementAndGet)));
        assertThat(finished).hasValue(20);
    }

    @Test
    void aFailedSeedUnwindsItsGoroutinesAndEndsItsThreads() throws InterruptedException {
        var outer = new Mutex();
        List<Thread> threads = new ArrayList<>();
        List<Body> waits = List.of(
                FailureTest::receiveForEver,
                () -> Thread.sleep(1000),
                () -> new CountDownLatch(1).await(),
                () -> {
                    while (true) ignoringExceptions(() -> sleep(ofSeconds(1)));
                },
                () -> {
                    outer.lock();
                    try {
                        outer.lock();
                    } finally {
                        outer.unlock();
                    }
                });
        Failures.of(() -> {
            threads.clear(); // of the run before this replay
            threads.add(Machine.current());
            for (Body wait : waits) {
                go(() -> {
                    threads.add(Thread.currentThread());
                    wait.run();
                });
            }
        });
        assertThat(threads).hasSize(waits.size() + 1);
        for (Thread thread : threads) assertThat(thread.join(ofSeconds(20))).isTrue();
        assertThat(outer.tryLock()).isTrue();
    }

    @Test
    @DisabledIf(value = "dev.gosched.internal.jvm.Launch#isDebugged", disabledReason = NO_LIMIT)
    void aGoroutineThatNeverBlocksTimesOutAndIsCollected() {
        var held = new AtomicReference<WeakReference<Thread>>();
        Consumer<WeakReference<Thread>> hold = held::set; // not a switch point, at which the time could run out
        SimulationFailure failure = Failures.of(IMPATIENT, () -> {
            hold.accept(new WeakReference<>(Thread.currentThread()));
            while (true) yieldNow();
        });
        assertThat(failure).hasMessageContainingAll("not finished after 300 ms", "[runnable]", "FailureTest.java");
        for (int i = 0; i < 100 && !held.get().refersTo(null); i++) System.gc();
        assertThat(held.get().get()).isNull();
    }

    @Test
    @DisabledIf(value = "dev.gosched.internal.jvm.Launch#isDebugged", disabledReason = NO_LIMIT)
    void aTickerThatKeepsADeadlockAliveTimesOut() {
        SimulationFailure failure = Failures.of(IMPATIENT, () -> {
            go(() -> {
                while (true) sleep(ofSeconds(1));
            });
            receiveForEver();
        });
        assertThat(failure).hasMessageContainingAll("not finished after", "[chan receive]", "Go.sleep", "To replay it");
    }

    @Test
    @DisabledIf(value = "dev.gosched.internal.jvm.Launch#isDebugged", disabledReason = NO_LIMIT)
    void aLoopWithNoSwitchPointIsShown() throws InterruptedException {
        var released = new AtomicBoolean();
        BooleanSupplier isReleased = released::get; // the kit does not see a call through a method reference
        var machine = new AtomicReference<Thread>();
        Consumer<Thread> noteMachine = machine::set;
        try {
            SimulationFailure failure = Failures.of(IMPATIENT, () -> {
                noteMachine.accept(Machine.current());
                while (!isReleased.getAsBoolean()) {}
            });
            assertThat(failure).hasMessageContainingAll("no switch point", "FailureTest.java", "still running");
        } finally {
            released.set(true);
        }
        assertThat(machine.get().join(ofSeconds(20))).isTrue();
    }

    @Test
    void waitingForASocketIsReported() throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(Failures.of(
                            () -> ignoringExceptions(() -> server.accept().close())))
                    .hasMessageContainingAll("FailureTest.java:", "cannot wait for I/O", "ServerSocket.accept");
        }
    }

    @Test
    void aChannelThatIsUsedFromOutsideIsReported() {
        var shared = new AtomicReference<Chan<String>>();
        Thread outsider = Thread.ofPlatform().name("outsider").start(() -> {
            while (shared.get() == null) Thread.onSpinWait();
            shared.get().send("hello");
        });
        SimulationFailure failure = Failures.of(() -> {
            Chan<String> inside = Chan.unbuffered();
            go(inside::receive);
            Simulation.awaitIdle();
            shared.set(inside);
            while (outsider.isAlive()) Thread.onSpinWait();
        });
        assertThat(failure).hasMessageContainingAll("woken from outside", "outsider", "may not replay");
    }

    @Test
    void interruptingTheCallerEndsTheSimulation() {
        Thread caller = Thread.currentThread();
        assertThatThrownBy(() -> Simulation.ofSeed(7).run(() -> {
                    caller.interrupt();
                    while (true) sleep(ofSeconds(1));
                }))
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("seed 7");
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void otherThreadsKeepRealTime() throws InterruptedException {
        Simulation.ofSeed(1).run(() -> Thread.sleep(Duration.ofDays(1)));
        long start = System.nanoTime();
        Thread.startVirtualThread(() -> ignoringExceptions(() -> Thread.sleep(20)))
                .join();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(ofMillis(20));
    }

    @Test
    void misuseIsNamed() {
        assertThat(Failures.of(() -> Simulation.ofSeed(1).run(() -> {}))).hasMessageContaining("inside another");
        assertThat(Failures.of(() -> Go.setMaxProcs(2))).hasMessageContaining("one P");
        assertThat(Failures.of(() -> {
                    go(Simulation::awaitIdle);
                    Simulation.awaitIdle();
                }))
                .hasMessageContaining("two goroutines are in awaitIdle()");
        assertThatIllegalStateException().isThrownBy(Simulation::awaitIdle).withMessageContaining("outside");
        assertThatIllegalStateException()
                .isThrownBy(Simulation.clock()::instant)
                .withMessageContaining("outside");
        assertThatIllegalArgumentException().isThrownBy(() -> Simulation.ofSeeds(0));
        assertThatIllegalArgumentException().isThrownBy(() -> Simulation.ofSeed(0));
        assertThatIllegalArgumentException().isThrownBy(() -> IMPATIENT.withTimeout(Duration.ZERO));
    }

    private static void receiveForEver() {
        Chan.unbuffered().receive();
    }

    private static void ignoringExceptions(Action action) {
        try {
            action.run();
        } catch (Exception ignored) {
            // As a careless retry loop does.
        }
    }

    private interface Action {
        void run() throws Exception;
    }
}
