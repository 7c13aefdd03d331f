package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.afterFunc;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.ticker;
import static dev.gosched.Go.timer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimerTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    @ParameterizedTest
    @EnumSource
    void aTimerDeliversOnceAndNeverEarly(ThreadKind kind) {
        kind.start(() -> {
                    long start = System.nanoTime();
                    ReceiveChan<Instant> chan = after(MILLISECOND);
                    chan.receive();
                    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(MILLISECOND.toNanos());
                    assertThat(chan.tryReceive()).isNull();
                })
                .join();
    }

    @Test
    void aLateReaderSeesTheScheduledTime() {
        Instant before = Instant.now();
        ReceiveChan<Instant> chan = after(MILLISECOND);
        sleep(Duration.ofMillis(100));

        assertThat(chan.size()).isZero();
        assertThat(chan.capacity()).isZero();
        assertThat(chan.tryReceive()).isBetween(before, Instant.now().minusMillis(50));
    }

    @Test
    void noValueOfAnEarlierSettingIsReceived() {
        Timer timer = timer(Duration.ZERO);
        assertThat(timer.stop()).as("expired but unread").isTrue();
        assertThat(timer.chan().tryReceive()).isNull();
        assertThat(timer.stop()).isFalse();

        assertThat(timer.reset(Duration.ZERO)).isFalse();
        assertThat(timer.reset(HOUR)).isTrue();
        assertThat(timer.chan().tryReceive()).isNull();

        assertThat(timer.reset(MILLISECOND)).isTrue();
        timer.chan().receive();
        assertThat(timer.stop()).as("received").isFalse();
    }

    @OnProcs
    void stopRacingExpirySaysTrulyWhetherTheValueWasReceived() {
        Go.run(() -> {
            for (int i = 0; i < 1_000; i++) {
                Timer timer = timer(Duration.ofNanos(50L * i));
                Chan<Boolean> quit = Chan.unbuffered();
                Task<Boolean> received = Go.async(() -> select(timer.chan().onReceive(), quit.onReceive()) == 0);
                sleep(Duration.ofNanos(25_000));
                boolean stopped = timer.stop();
                quit.close();
                assertThat(received.await()).isNotEqualTo(stopped);
            }
        });
    }

    @OnProcs
    void noZeroTimerIsLost() {
        ThreadKind.runMixed(3, _ -> () -> {
            Chan<Boolean> fired = Chan.buffered(1);
            Timer function = afterFunc(HOUR, () -> fired.send(true));
            for (int i = 0; i < 1_000; i++) {
                for (int j = 0; j < 100; j++) after(Duration.ZERO).receive();
                function.reset(Duration.ZERO);
                fired.receive();
            }
            assertThat(function.stop()).isFalse();
        });
    }

    @Test
    void theLongestDelayNeverEndsAndTheMostNegativeIsOver() {
        assertThat(after(Duration.ofSeconds(Long.MIN_VALUE)).tryReceive()).isNotNull();
        Case forever = after(ChronoUnit.FOREVER.getDuration()).onReceive();
        assertThat(select(forever, after(MILLISECOND).onReceive())).isOne();
    }

    @OnProcs
    void timersMovedEarlierAndLaterUnderTheirWaitersAreNotLost() {
        List<Timer> timers = Stream.generate(() -> timer(HOUR)).limit(500).toList();
        var waiters = timers.stream().map(t -> Go.async(t.chan()::receive)).toList();

        ThreadKind.runMixed(3, seed -> () -> {
            var random = new Random(seed);
            for (int i = 0; i < 20_000; i++) {
                timers.get(random.nextInt(timers.size())).reset(HOUR.plusSeconds(random.nextInt(1_000)));
            }
        });
        assertThat(waiters).noneMatch(Task::isDone);
        timers.forEach(timer -> timer.reset(MILLISECOND));

        waiters.forEach(Task::await);
    }

    @OnProcs(1)
    void aTimerFiresNoLaterThanOneWithALaterDeadline() {
        Go.run(() -> {
            for (int i = 0; i < 20; i++) {
                ReceiveChan<Instant> earlier = after(MILLISECOND);
                ReceiveChan<Instant> later = after(MILLISECOND.multipliedBy(2));
                later.receive();
                assertThat(earlier.tryReceive()).isNotNull();
            }
        });
    }

    @Test
    void aTickerDropsMissedTicksAndKeepsItsPhase() {
        Duration period = Duration.ofMillis(10);
        try (var ticker = ticker(period)) {
            sleep(Duration.ofMillis(55));
            Duration gap = ticker.chan().receive().until(ticker.chan().receive());

            assertThat(gap).isGreaterThanOrEqualTo(period.multipliedBy(5));
            assertThat(gap.toNanos() % period.toNanos()).isZero();
        }
    }

    @Test
    void stoppingOrResettingATickerDropsThePendingTick() {
        Ticker ticker = ticker(Duration.ofNanos(1));
        ticker.reset(HOUR);
        assertThat(ticker.chan().tryReceive()).isNull();

        ticker.reset(Duration.ofNanos(1));
        ticker.stop();
        assertThat(ticker.chan().tryReceive()).isNull();

        ticker.reset(MILLISECOND);
        assertThat(ticker.chan().receive()).isBefore(ticker.chan().receive());
        assertThatIllegalArgumentException().isThrownBy(() -> ticker.reset(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> ticker(MILLISECOND.negated()));
    }

    @OnProcs
    void manyThreadsShareATickerAndNoTickIsDeliveredTwice() {
        Set<Instant> ticks = ConcurrentHashMap.newKeySet();
        try (var ticker = ticker(Duration.ofNanos(100_000))) {
            ThreadKind.runMixed(12, _ -> () -> {
                for (int i = 0; i < 20; i++) ticks.add(ticker.chan().receive());
            });
        }
        assertThat(ticks).hasSize(12 * 20);
    }

    @Test
    void afterFuncSaysWhetherItMovedOrPreventedARun() {
        Chan<Boolean> started = Chan.unbuffered();
        Chan<Boolean> finish = Chan.unbuffered();
        Timer timer = afterFunc(HOUR, () -> {
            started.send(true);
            finish.receiveOrNull();
        });
        assertThat(timer.stop()).isTrue();
        assertThat(timer.reset(HOUR)).isFalse();
        assertThat(timer.reset(Duration.ZERO)).isTrue();
        started.receive();

        assertThat(timer.stop()).as("does not wait for the run").isFalse();
        assertThat(timer.reset(Duration.ZERO)).isFalse();
        assertThat(started.receive()).as("a second run overlaps the first").isTrue();
        finish.close();
        assertThatIllegalStateException().isThrownBy(timer::chan);
    }

    @OnProcs(1)
    void afterFuncRunsBesideAPingPongPair() {
        var fired = new AtomicBoolean();
        Go.run(() -> {
            Chan<Boolean> ball = Chan.unbuffered();
            Go.go(() -> ball.forEach(_ -> {}));
            afterFunc(MILLISECOND, () -> fired.set(true));
            while (!fired.get()) ball.send(true);
        });
    }

    @OnProcs(2)
    void abandonedTimersAndTickersAreCollected() {
        var abandoned = new ArrayList<WeakReference<Object>>();
        Go.run(() -> {
            Chan<Boolean> events = Chan.unbuffered();
            Go.go(() -> {
                while (true) events.send(true);
            });
            for (int i = 0; i < 20_000; i++) {
                ReceiveChan<Instant> chan =
                        i % 2 == 0 ? after(HOUR) : ticker(HOUR).chan();
                assertThat(select(events.onReceive(), chan.onReceive())).isZero();
                abandoned.add(new WeakReference<>(chan));
            }
        });

        Await.collectingUntil("all are collected", () -> abandoned.stream().allMatch(ref -> ref.refersTo(null)));
    }

    @OnProcs
    void aSelectOverTenThousandChannelsTimersAndContextsFindsTheOneThatFires() {
        var cases = new ArrayList<Case>();
        var triggers = new ArrayList<Runnable>();
        while (cases.size() < 10_000) {
            Chan<Boolean> chan = Chan.buffered(1);
            Timer timer = timer(HOUR);
            Context.Cancellable ctx = Context.background().withCancel();
            cases.addAll(List.of(chan.onReceive(), timer.chan().onReceive(), ctx.onDone()));
            triggers.addAll(List.of(() -> chan.send(true), () -> timer.reset(MILLISECOND), ctx::cancel));
        }
        for (int index : List.of(0, 9_997, 5_000)) {
            Task<Integer> chosen = Await.parkedTask(() -> select(cases));
            triggers.get(index).run();
            assertThat(chosen.await()).isEqualTo(index);
        }
    }
}
