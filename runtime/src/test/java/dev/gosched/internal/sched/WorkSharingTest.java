package dev.gosched.internal.sched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.internal.scope.Scope;
import dev.gosched.internal.scope.ScopedGoroutine;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import dev.gosched.testing.ThreadKind.Started;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How Ps and Ms share the work. */
class WorkSharingTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 8})
    void otherPsStealAllThatABusyOneHasQueuedRunNextIncluded(int procs) {
        var own = new OwnScheduler(procs);
        own.run(() -> {
            var ran = new AtomicInteger();
            for (int i = 0; i < 100; i++) go(ran::incrementAndGet);
            Await.busilyUntil("all have been stolen", () -> ran.get() == 100);
        });
        assertThat(own.scheduler().stats().steals()).isPositive();
    }

    /** golang/go#45867. The Ms of one round are parking as the next begins. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void noPStaysIdleWhileAGoroutineIsQueued(int procs) {
        new OwnScheduler(procs).run(() -> {
            for (int round = 0; round < 50; round++) {
                var running = new AtomicInteger();
                var group = new WaitGroup();
                for (int i = 0; i < procs; i++) {
                    group.go(() -> {
                        running.incrementAndGet();
                        Await.busilyUntil("every P runs a goroutine", () -> running.get() == procs);
                    });
                }
                group.await();
            }
        });
    }

    @Test
    void aGoroutineWokenAtTheEndOfAChainDoesNotWaitForItsBusyWaker() {
        new OwnScheduler(2).run(() -> {
            for (int round = 0; round < 20; round++) {
                Chan<Integer> chan = Chan.unbuffered();
                Task<Integer> last = async(() -> {
                    chan.forEach(_ -> {});
                    return 1;
                });
                for (int i = 0; i < 500; i++) chan.send(i);
                chan.close();
                Await.busilyUntil("the receiver has run", last::isDone);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void burstsNeedNoMoreMsThanPsAndLeaveAllIdle(int procs) {
        var own = new OwnScheduler(procs);
        Set<Machine> machines = ConcurrentHashMap.newKeySet();
        for (int burst = 0; burst < 100; burst++) {
            own.run(() -> {
                var group = new WaitGroup();
                for (int i = 0; i < 20; i++) group.go(() -> machines.add(Machine.current()));
                group.await();
            });
        }
        assertThat(machines).hasSizeBetween(1, procs).allMatch(Thread::isDaemon);
        Await.until("every P is idle and no M spins", () -> {
            SchedulerStats stats = own.scheduler().stats();
            return stats.idleProcs() == procs && stats.spinningThreads() == 0 && stats.goroutines() == 0;
        });
    }

    @OnProcs
    void aGoroutineFromOutsideNeverMissesAnMThatIsGoingIdle() {
        var ran = new AtomicInteger();
        for (int i = 1; i <= 1000; i++) {
            int expected = i;
            go(ran::incrementAndGet);
            Await.busilyUntil("the goroutine has run", () -> ran.get() == expected);
        }
    }

    @Test
    void aGoroutineThatSpawnsWithoutPauseLetsTheOthersRun() {
        var ran = new AtomicInteger();
        new OwnScheduler(1).run(() -> {
            for (int i = 0; i < 1_000; i++) go(ran::incrementAndGet);
            assertThat(ran).as("a short queue holds nobody back").hasValue(0);
            for (int i = 1_000; i < 50_000; i++) go(ran::incrementAndGet);
            assertThat(ran).hasValueGreaterThan(40_000);
        });
        Await.until("all have run", () -> ran.get() == 50_000);
    }

    @Test
    void aGoroutineThatHasEndedDoesNotKeepItsThread() {
        var thread = new CompletableFuture<WeakReference<Thread>>();
        Goroutine g = new ScopedGoroutine(Scope.ROOT) {
            @Override
            protected void runBody() {
                thread.complete(new WeakReference<>(Thread.currentThread()));
            }
        };
        new OwnScheduler(1).scheduler().spawn(g);

        Await.collectingUntil("the thread is collected", () -> thread.join().refersTo(null));
        assertThat(g.hasStarted()).isTrue();
    }

    /** openjdk/loom#226. */
    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "8, false", "2, true"})
    @SuppressWarnings("ThreadPriorityCheck")
    void yieldersOnEveryPLetAnOutsiderAndASleeperRun(int procs, boolean throughJdk) {
        var own = new OwnScheduler(procs);
        var woke = new AtomicBoolean();
        Body yielder = () -> {
            while (!woke.get()) {
                if (throughJdk) Thread.yield();
                else yieldNow();
            }
        };
        var yielders = Stream.generate(() -> own.start(yielder)).limit(procs).toList();
        yielders.forEach(Started::thread);
        try {
            own.run(() -> sleep(Duration.ofMillis(1)));
        } finally {
            woke.set(true);
        }
        yielders.forEach(Started::join);
    }

    @OnProcs
    void aTimerFiresAndAThirdGoroutineRunsAmidEndlessHandOffs() {
        Go.run(() -> {
            Chan<Integer> chan = Chan.unbuffered();
            go(() -> chan.forEach(_ -> {}));
            Task<Instant> third = async(() -> {
                yieldNow();
                return after(Duration.ofMillis(5)).receive();
            });
            while (!third.isDone()) chan.send(0);
            assertThat(third.await()).isNotNull();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8, 1024})
    void theCountOfGoroutinesFollowsStartsAndEnds(int procs) {
        new OwnScheduler(procs).run(() -> {
            assertThat(Go.maxProcs()).isEqualTo(procs);
            Chan<Integer> chan = Chan.unbuffered();
            for (int i = 0; i < 50; i++) go(chan::receiveOrNull);
            assertThat(Go.goroutineCount()).isEqualTo(51);
            chan.close();
            Await.until("only this goroutine is left", () -> Go.goroutineCount() == 1);
        });
    }

    @OnProcs(2)
    void changingTheNumberOfPsAmidCollectionsLosesNoGoroutineOrTimer() {
        var stop = new AtomicBoolean();
        var group = new WaitGroup();
        Go.run(() -> {
            for (int i = 0; i < 20; i++)
                respawn(group, stop, i % 2 == 0 ? Go::yieldNow : () -> sleep(Duration.ofNanos(200_000)));
            int before = 2;
            for (int i = 0; i < 60; i++) {
                int procs = 1 + i * 5 % 8;
                assertThat(Go.setMaxProcs(procs)).isEqualTo(before);
                before = procs;
                if (i % 30 == 0) group.go(System::gc);
            }
            stop.set(true);
            group.await();
        });
    }

    private static void respawn(WaitGroup group, AtomicBoolean stop, Body pause) {
        group.go(() -> {
            pause.run();
            if (!stop.get()) respawn(group, stop, pause);
        });
    }
}
