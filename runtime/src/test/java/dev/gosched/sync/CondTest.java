package dev.gosched.sync;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.util.concurrent.locks.Condition;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("WaitNotInLoop") // these conditions never wake spuriously
class CondTest {
    private final Mutex mutex = new Mutex();
    private final Condition condition = mutex.newCondition();

    @ParameterizedTest
    @EnumSource
    void signalWakesTheOldestAloneAndSignalAllTheRest(ThreadKind kind) {
        condition.signal();
        condition.signalAll();
        var waiters = Stream.generate(() -> kind.startParked(this::awaitSignal))
                .limit(5)
                .toList();

        for (int i = 0; i < 2; i++) {
            condition.signal();
            waiters.get(i).join();
            assertThat(waiters.subList(i + 1, 5)).noneMatch(ThreadKind.Started::isDone);
        }
        condition.signalAll();

        waiters.forEach(ThreadKind.Started::join);
    }

    @OnProcs
    void aNewcomerCannotSwallowABroadcastOwedToAnEarlierWaiter() {
        for (int i = 0; i < 200; i++) {
            Task<Void> earlier = Await.parkedBody(this::awaitSignal);
            Task<Boolean> newcomer = Go.async(this::awaitSignal);

            condition.signalAll();

            earlier.await();
            Await.until("the newcomer has left", () -> {
                condition.signal();
                return newcomer.isDone();
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWaitThatTimesOutOrIsInterruptedRelocksAndTakesNoSignal(ThreadKind kind) {
        var leaver = kind.start(() -> {
            assertThat(mutex.tryLock()).isTrue();
            assertThat(condition.await(1, MILLISECONDS)).isFalse();
            assertThat(condition.awaitNanos(1_000)).isNotPositive();
            Thread.currentThread().interrupt();
            assertThatExceptionOfType(InterruptedException.class).isThrownBy(condition::await);
            mutex.unlock();
        });
        leaver.join();
        var stayer = kind.startParked(this::awaitSignal);

        condition.signal();

        stayer.join();
    }

    @ParameterizedTest
    @EnumSource
    void aWaiterInterruptedAfterABroadcastHasStillBeenSignalled(ThreadKind kind) {
        var waiters = Stream.generate(() -> kind.startParked(this::awaitSignal))
                .limit(3)
                .toList();
        assertThat(mutex.tryLock()).isTrue();

        condition.signalAll();
        waiters.get(1).thread().interrupt();
        mutex.unlock();

        waiters.forEach(ThreadKind.Started::join);
    }

    @Test
    void waitingWithoutTheLockIsRefusedAndLeavesNoWaiterBehind() {
        assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(condition::await);
        Task<Void> waiter = Await.parkedBody(this::awaitSignal);

        condition.signal();

        waiter.await();
    }

    @OnProcs
    void aTurnPassesRoundEveryKindOfThread() {
        var turn = new int[1];
        ThreadKind.runMixed(6, id -> () -> {
            mutex.lock();
            try {
                for (int round = 0; round < 200; round++) {
                    while (turn[0] % 6 != id) condition.awaitUninterruptibly();
                    turn[0]++;
                    condition.signalAll();
                }
            } finally {
                mutex.unlock();
            }
        });
        assertThat(turn[0]).isEqualTo(6 * 200);
    }

    private boolean awaitSignal() throws InterruptedException {
        mutex.lock();
        try {
            condition.await();
            return true;
        } finally {
            mutex.unlock();
        }
    }
}
