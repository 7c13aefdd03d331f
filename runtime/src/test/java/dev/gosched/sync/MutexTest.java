package dev.gosched.sync;

import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Go;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import dev.gosched.testing.ThreadKind;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MutexTest {
    private final Mutex mutex = new Mutex();
    private long counter;

    @Test
    void itIsNotReentrantAndRefusesASurplusUnlock() throws InterruptedException {
        assertThat(mutex.tryLock()).isTrue();
        assertThat(mutex.tryLock()).isFalse();
        assertThat(mutex.tryLock(1, TimeUnit.MILLISECONDS)).isFalse();
        mutex.unlock();
        assertThatThrownBy(mutex::unlock)
                .isInstanceOf(IllegalMonitorStateException.class)
                .hasMessage("unlock of unlocked mutex");
        assertThat(mutex.tryLock()).isTrue();
    }

    @OnProcs
    void itExcludesEveryKindOfThreadWhileSomeGiveUp() {
        var entries = new AtomicLong();
        ThreadKind.runMixed(9, id -> () -> {
            for (int i = 0; i < 5_000; i++) {
                if (id < 6) mutex.lock();
                else if (!mutex.tryLock(i % 50, MICROSECONDS)) continue;
                try {
                    long before = counter;
                    if (i % 64 == 0) yieldNow();
                    counter = before + 1;
                } finally {
                    mutex.unlock();
                }
                entries.incrementAndGet();
            }
        });
        assertThat(entries).hasValue(counter).hasValueGreaterThanOrEqualTo(30_000);
        assertThat(mutex.tryLock()).isTrue();
    }

    @OnProcs
    void aGoroutineThatKeepsRelockingStarvesNobody() {
        Go.run(() -> {
            Go.go(() -> {
                while (true) hold(Duration.ofNanos(100_000));
            });
            for (int i = 0; i < 10; i++) {
                sleep(Duration.ofNanos(100_000));
                hold(Duration.ZERO);
            }
        });
        assertThat(counter).isGreaterThanOrEqualTo(10);
    }

    @Test
    void aStarvedWaiterRunsBeforeTheUnlockThatHandsOverReturns() {
        new OwnScheduler(1).run(() -> {
            mutex.lock();
            Go.go(() -> hold(Duration.ZERO));
            yieldNow();
            // It starves once it has waited a millisecond and lost the lock again.
            while (counter == 0) {
                sleep(Duration.ofMillis(2));
                mutex.unlock();
                assertThat(mutex.tryLock() || counter > 0)
                        .as("it is free, or its new holder has run")
                        .isTrue();
            }
        });
    }

    @OnProcs
    void eachOfHundredsOfContendersGetsItsTurnsWhileAllKeepContending() {
        int contenders = 500;
        var served = new AtomicInteger();
        try (var group = new ErrGroup()) {
            for (int i = 0; i < contenders; i++) {
                group.go(() -> {
                    for (int turns = 1; served.get() < contenders; turns++) {
                        hold(Duration.ZERO);
                        if (turns == 3) served.incrementAndGet();
                    }
                });
            }
            group.await();
        }
        assertThat(counter).isGreaterThanOrEqualTo(3L * contenders);
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptEndsOnlyAnInterruptibleWait(ThreadKind kind) {
        assertThat(mutex.tryLock()).isTrue();
        var leaver = kind.startParked(
                () -> assertThatExceptionOfType(InterruptedException.class).isThrownBy(mutex::lockInterruptibly));
        var stayer = kind.startParked(() -> {
            hold(Duration.ZERO);
            assertThat(Thread.interrupted()).isTrue();
        });

        stayer.thread().interrupt();
        leaver.thread().interrupt();
        leaver.join();
        assertThat(stayer.isDone()).isFalse();
        mutex.unlock();

        stayer.join();
    }

    private void hold(Duration duration) {
        mutex.lock();
        try {
            counter++;
            sleep(duration);
        } finally {
            mutex.unlock();
        }
    }
}
