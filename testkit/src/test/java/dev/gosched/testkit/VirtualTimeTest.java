package dev.gosched.testkit;

import static dev.gosched.Go.after;
import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.blocking;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.ticker;
import static dev.gosched.Go.yieldNow;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.sync.Mutex;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Exchanger;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Simulated(seeds = 20)
class VirtualTimeTest {
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void startsIn2000AndStandsStillWhileAnyoneCanRun() {
        afterFunc(Duration.ofNanos(1), () -> {});
        for (int i = 0; i < 100; i++) yieldNow();
        assertThat(Simulation.clock().instant()).isEqualTo(START);
    }

    @ParameterizedTest
    @MethodSource
    void aWaitOfAnHourTakesExactlyThat(Body wait) throws Throwable {
        wait.run();
        assertThat(elapsed()).isEqualTo(HOUR);
    }

    private static void awaitMoved(Duration firstDelay) {
        Chan<Boolean> fired = Chan.unbuffered();
        afterFunc(firstDelay, () -> fired.send(true)).reset(HOUR);
        fired.receive();
    }

    @SuppressWarnings({"WaitNotInLoop", "LockNotBeforeTry"})
    static Stream<Arguments> aWaitOfAnHourTakesExactlyThat() {
        return Stream.of(
                waiting("Go.sleep", () -> sleep(HOUR)),
                waiting("afterFunc, moved earlier", () -> awaitMoved(HOUR.multipliedBy(2))),
                waiting("afterFunc, moved much earlier", () -> awaitMoved(HOUR.multipliedBy(100))),
                waiting("afterFunc, moved later", () -> awaitMoved(Duration.ofMillis(1))),
                waiting("after", () -> assertThat(after(HOUR).receive()).isEqualTo(START.plus(HOUR))),
                waiting(
                        "timeout",
                        () -> select(Context.background().withTimeout(HOUR).onDone())),
                waiting(
                        "deadline",
                        () -> select(Context.background()
                                .withDeadline(START.plus(HOUR))
                                .onDone())),
                waiting("Mutex", () -> {
                    var mutex = new Mutex();
                    mutex.lock();
                    assertThat(mutex.tryLock(1, HOURS)).isFalse();
                }),
                waiting("Thread.sleep", () -> Thread.sleep(HOUR)),
                waiting("Thread.sleep in blocking", () -> blocking(() -> Thread.sleep(HOUR))),
                waiting(
                        "Thread.join",
                        () -> assertThat(Thread.currentThread().join(HOUR)).isFalse()),
                waiting("parkNanos", () -> LockSupport.parkNanos(HOUR.toNanos())),
                waiting("Object.wait", () -> {
                    var monitor = new Object();
                    synchronized (monitor) {
                        monitor.wait(HOUR.toMillis());
                    }
                }),
                waiting(
                        "latch",
                        () -> assertThat(new CountDownLatch(1).await(1, HOURS)).isFalse()),
                waiting(
                        "queue",
                        () -> assertThat(new ArrayBlockingQueue<>(1).poll(1, HOURS))
                                .isNull()),
                waiting(
                        "SynchronousQueue",
                        () -> assertThat(new SynchronousQueue<>().poll(1, HOURS))
                                .isNull()),
                waiting("StampedLock", () -> {
                    var lock = new StampedLock();
                    assertThat(lock.writeLock()).isNotZero();
                    assertThat(lock.tryReadLock(1, HOURS)).isZero();
                }),
                waiting("scheduled executor", () -> {
                    try (var executor = Executors.newScheduledThreadPool(
                            1, Thread.ofVirtual().factory())) {
                        executor.schedule(() -> {}, 1, HOURS).get();
                    }
                }),
                waiting("parkUntil", () -> LockSupport.parkUntil(System.currentTimeMillis() + HOUR.toMillis())),
                waiting(
                        "deadline from Instant.now",
                        () -> select(Context.background()
                                .withDeadline(Instant.now().plus(HOUR))
                                .onDone())),
                waiting(
                        "completeOnTimeout",
                        () -> new CompletableFuture<>()
                                .completeOnTimeout(1, 1, HOURS)
                                .join()),
                waiting(
                        "delayedExecutor",
                        () -> CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(1, HOURS))
                                .join()),
                waiting("java.util.Timer", () -> {
                    var fired = new CountDownLatch(1);
                    var timer = new Timer();
                    timer.schedule(
                            new TimerTask() {
                                @Override
                                public void run() {
                                    fired.countDown();
                                }
                            },
                            HOUR.toMillis());
                    fired.await();
                    timer.cancel();
                }),
                timingOut("CompletableFuture", () -> new CompletableFuture<>().get(1, HOURS)),
                timingOut("FutureTask", () -> new FutureTask<>(() -> 1).get(1, HOURS)),
                timingOut("Exchanger", () -> new Exchanger<>().exchange(1, 1, HOURS)),
                timingOut("Phaser", () -> new Phaser(1).awaitAdvanceInterruptibly(0, 1, HOURS)));
    }

    @Test
    void sleepersOfEveryKindWakeInOrder() {
        List<Integer> woken = new ArrayList<>();
        go(() -> {
            Thread.sleep(HOUR.multipliedBy(3));
            woken.add(3);
        });
        afterFunc(HOUR.multipliedBy(2), () -> woken.add(2));
        Thread.startVirtualThread(() -> {
            sleep(HOUR);
            woken.add(1);
        });
        sleep(Duration.ofDays(1));
        assertThat(woken).containsExactly(1, 2, 3);
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void everyClockOfTheJdkIsVirtual() {
        LongSupplier ticker = System::nanoTime;
        long start = System.nanoTime();
        sleep(HOUR);
        assertThat(ticker.getAsLong() - start).isEqualTo(HOUR.toNanos());
        assertThat(List.of(
                        Instant.now(),
                        Instant.ofEpochMilli(System.currentTimeMillis()),
                        Instant.ofEpochMilli(Clock.systemUTC().millis()),
                        ZonedDateTime.now(ZoneOffset.UTC).toInstant(),
                        new Date().toInstant()))
                .containsOnly(START.plus(HOUR));
    }

    @Test
    @Simulated(seeds = 6)
    void timePassesForThoseWhoSpin() {
        var flag = new AtomicBoolean();
        afterFunc(HOUR, () -> flag.set(true));
        while (!flag.get()) {}
        assertThat(elapsed()).isBetween(HOUR, HOUR.plusMinutes(20));
        long end = System.nanoTime() + HOUR.toNanos();
        while (System.nanoTime() - end < 0) Thread.onSpinWait();
    }

    @Test
    void aTickerKeepsItsPeriod() {
        try (var ticker = ticker(HOUR)) {
            for (int hour = 1; hour <= 24; hour++) {
                assertThat(ticker.chan().receive()).isEqualTo(START.plus(HOUR.multipliedBy(hour)));
            }
        }
    }

    @Test
    void anInterruptEndsASleepWithNoTimePassed() {
        go(Thread.currentThread()::interrupt);
        assertThatThrownBy(() -> Thread.sleep(HOUR)).isInstanceOf(InterruptedException.class);
        assertThat(elapsed()).isZero();
    }

    @Test
    void awaitIdleLetsTheOthersRunAsFarAsTheyCanWithNoTimePassed() {
        var progress = new AtomicInteger();
        Chan<Integer> relay = Chan.unbuffered();
        go(() -> go(() -> relay.send(1)));
        go(() -> {
            progress.set(relay.receive());
            sleep(HOUR);
            progress.set(2);
        });
        Simulation.awaitIdle();
        assertThat(progress).hasValue(1);
        assertThat(elapsed()).isZero();

        sleep(HOUR);
        Simulation.awaitIdle();
        assertThat(progress).hasValue(2);
    }

    @Test
    void awaitIdleReturnsWhenNobodyElseExists() {
        Simulation.awaitIdle();
        Simulation.awaitIdle();
        assertThat(elapsed()).isZero();
    }

    @Test
    void timePassesWhileOneWaitsForALockThatASleeperHolds() {
        var monitor = new Object();
        go(() -> {
            synchronized (monitor) {
                sleep(HOUR);
            }
        });
        Simulation.awaitIdle();
        synchronized (monitor) {
            assertThat(elapsed()).isEqualTo(HOUR);
        }
    }

    @Test
    void aTimerThatIsPendingAtTheEndNeverFires() {
        afterFunc(HOUR, () -> {
            throw new AssertionError("time went on");
        });
    }

    private static Arguments waiting(String name, Body wait) {
        return argumentSet(name, wait);
    }

    private static Arguments timingOut(String name, Executable wait) {
        return waiting(name, () -> assertThrows(TimeoutException.class, wait));
    }

    private static Duration elapsed() {
        return START.until(Simulation.clock().instant());
    }
}
