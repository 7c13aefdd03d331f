package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.Habit.CALL_FREE_LOOP;
import static dev.gosched.internal.sched.Herd.Habit.DEFLATER;
import static dev.gosched.internal.sched.Herd.Habit.YIELDING;
import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static dev.gosched.internal.sched.Herd.stats;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.sched.Herd.Habit;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.InOwnJvm;
import dev.gosched.testing.OnProcs;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/** No goroutine keeps a P from the others, whatever it runs. */
class PreemptionTest {
    private final WaitGroup background = new WaitGroup();
    private volatile boolean stopped;

    @AfterEach
    void stopBackground() {
        stopped = true;
        background.await();
    }

    @OnProcs({1, 2})
    void aSleeperAndEveryHogMakeProgressWhateverTheHogsRun(int procs) {
        for (Habit habit : Habit.values()) {
            try (var herd = Herd.of(procs + 2, habit)) {
                awaitSleeper(5);
                herd.awaitProgressOfEach();
            } catch (AssertionError e) {
                throw new AssertionError(habit + ": " + stats(), e);
            }
        }
    }

    @OnProcs(1)
    void collectionsGoAheadBesidePreemptedHogs() {
        try (var loops = Herd.of(2, CALL_FREE_LOOP);
                var deflaters = Herd.of(2, DEFLATER)) {
            for (int i = 0; i < 3; i++) Go.run(System::gc);
            loops.awaitProgressOfEach();
            deflaters.awaitProgressOfEach();
        }
    }

    @OnProcs({1, 2})
    void hogsBeyondTheNumberOfPsAreFrozen(int procs) {
        assumeTrue(stats().freezes());
        try (var _ = Herd.of(procs + 4, CALL_FREE_LOOP)) {
            Await.until("four are frozen", () -> stats().frozen() == 4);
        }
        Await.until("none is frozen or queued", () -> stats().frozen() == 0 && stats().preempted() == 0);
    }

    @OnProcs(1)
    @InOwnJvm(InOwnJvm.SHORT_SLICE)
    void wokenGoroutinesGoAheadOfHogs() {
        int hogs = 30;
        int naps = 20;
        try (var _ = Herd.of(hogs, CALL_FREE_LOOP)) {
            Task<Long> preemptionsMeanwhile = Go.async(() -> {
                Go.sleep(Duration.ofMillis(1)); // the first loads classes
                long before = stats().preemptions();
                for (int i = 0; i < naps; i++) Go.sleep(Duration.ofMillis(1));
                return stats().preemptions() - before;
            });
            // Behind the hogs, each nap would see every one of them preempted.
            assertThat(preemptionsMeanwhile.await()).isLessThan(hogs * naps / 2);
        }
    }

    @OnProcs(2)
    @InOwnJvm(InOwnJvm.SHORT_SLICE)
    void noHogGetsUnderHalfOfItsShare() {
        try (var herd = Herd.of(6, CALL_FREE_LOOP)) {
            for (int i = 0; i < 10; i++) {
                awaitSleeper(5);
                herd.awaitProgressOfEach();
            }
            Await.until(
                    "the shares are fair",
                    () -> herd.steps().getMin() > herd.steps().getAverage() / 2);
        }
    }

    @OnProcs({1, 2})
    @InOwnJvm(InOwnJvm.SHORT_SLICE)
    void hogsGetTurnsEvenWhenWokenGoroutinesAlwaysWait() {
        try (var yielders = Herd.of(4 * Go.maxProcs(), YIELDING);
                var hogs = Herd.of(3, CALL_FREE_LOOP)) {
            for (int i = 0; i < 3; i++) {
                hogs.awaitProgressOfEach();
                yielders.awaitProgressOfEach();
            }
        }
    }

    @OnProcs(1)
    void aTimerAndAThirdGoroutineGetTheirTurnBesideAPingPong() {
        AtomicLong work = pingPong(1);
        Await.until("the pair is playing", () -> work.get() > 1_000);
        var third = new AtomicBoolean();
        // The second spawn pushes the first out of runnext, to behind the pair.
        Go.go(() -> {
            Go.go(() -> third.set(true));
            pingPong(1);
        });
        Await.until("the third goroutine has run", third::get);
        awaitSleeper(5);
    }

    @OnProcs(1)
    void aChainOfSpawnsLetsOthersRun() {
        respawn();
        awaitSleeper(5);
    }

    @OnProcs(1)
    void aHeavyAndALightPingPongShareTheP() {
        AtomicLong heavy = pingPong(500_000);
        AtomicLong light = pingPong(5_000);
        // Turn for turn, the light pair would do a hundredth of the work. Its turn still outweighs a switch, even an
        // emulated one.
        Await.until("both have worked alike", () -> heavy.get() > 50_000_000 && light.get() > heavy.get() / 20);
    }

    @OnProcs(1)
    void aGoroutineThatComputesOnWithNoPIsCaught() {
        assumeTrue(stats().freezes());
        var machine = new AtomicReference<Machine>();
        background.go(() -> Go.blocking(() -> {
            machine.set(Machine.own());
            spinUntil(() -> stopped);
        }));
        background.go(() -> {
            while (!stopped) Go.sleep(Duration.ofMillis(5)); // sysmon looks only while Ps are in use
        });
        Await.until(
                "it has the idle P",
                () -> machine.get() != null && machine.get().processor() != null);

        background.go(() -> Go.blocking(() -> spinUntil(() -> stopped)));
        Await.until("one of the two is frozen", () -> stats().frozen() == 1);
    }

    @OnProcs(1)
    void aGoroutineWithNoPGetsOneAtItsNextChannelOperation() {
        try (var _ = Herd.of(2, YIELDING)) {
            Task<Boolean> task = Go.async(() -> {
                Machine.beforeBlocking();
                Chan<Boolean> own = Chan.buffered(1);
                // More than once only if sysmon takes the new P before the look.
                for (int i = 0; i < 100; i++) {
                    own.send(true);
                    if (Machine.own().processor() != null) return true;
                    own.receive();
                }
                return false;
            });
            assertThat(task.await()).isTrue();
        }
    }

    @OnProcs(1)
    void aClassIsLoadedAlthoughAFrozenGoroutineHoldsItsLoadersLock() {
        var holding = new AtomicBoolean();
        var released = new AtomicBoolean();
        var loader = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                holding.set(true);
                spinUntil(() -> released.get() || stopped);
                return String.class;
            }
        };
        background.go(() -> loader.loadClass("Slow"));
        Await.until("the lock is held", holding::get);
        try (var _ = Herd.of(2, CALL_FREE_LOOP)) {
            Task<Class<?>> load = Go.async(() -> Class.forName("java.util.BitSet", true, loader));
            awaitSleeper(5);
            Await.until("the holder has been frozen", () -> !stats().freezes() || stats().frozen() >= 2);
            assertThat(load.isDone()).isFalse();
            released.set(true);
            assertThat(load.await()).hasToString("class java.util.BitSet");
        }
    }

    @OnProcs(1)
    void theSchedulerGoesOnWhenItNeedsALockThatAFrozenGoroutineHolds() {
        var lock = new Object();
        var holder = new AtomicReference<Thread>();
        var wanted = new AtomicBoolean();
        var obtained = new AtomicBoolean();
        background.go(() -> {
            synchronized (lock) {
                holder.set(Thread.currentThread());
                spinUntil(() -> wanted.get() || stopped);
            }
        });
        Await.until("the lock is held", () -> holder.get() != null);
        boolean freezes = stats().freezes();
        Assembly.shared().setListener(new SchedulerListener() {
            @Override
            public void preempted(Machine m, Goroutine g, long nanos) {
                if (freezes && (Fiber.of(g).thread() == holder.get() || stats().frozen() == 0)) return;
                wanted.set(true);
                synchronized (lock) {
                    obtained.set(true);
                }
            }
        });
        try (var herd = Herd.of(1, CALL_FREE_LOOP)) {
            Await.until("sysmon has had the lock", obtained::get);
            awaitSleeper(3);
            herd.awaitProgressOfEach();
        } finally {
            Assembly.shared().setListener(null);
        }
    }

    private static void spinUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) Thread.onSpinWait();
    }

    private void respawn() {
        if (!stopped) background.go(this::respawn);
    }

    /** Starts a pair that hand the P to each other, and returns the work that they have done. */
    private AtomicLong pingPong(int workPerTurn) {
        var work = new AtomicLong();
        Chan<Boolean> ping = Chan.unbuffered();
        Chan<Boolean> pong = Chan.unbuffered();
        background.go(() -> {
            try (ping) {
                while (!stopped) {
                    ping.send(true);
                    pong.receive();
                }
            }
        });
        background.go(() -> {
            for (Boolean ball : ping) {
                for (int i = 0; i < workPerTurn; i++) work.setOpaque(work.getPlain() + 1);
                pong.send(ball);
            }
        });
        return work;
    }
}
