package dev.gosched.sync;

import static dev.gosched.Go.async;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gosched.Chan;
import dev.gosched.Task;
import dev.gosched.testing.ThreadKind;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An interrupt reaches the thread that it is meant for, and no other. */
class CancellationTest {
    private final Chan<Boolean> started = Chan.unbuffered();
    private final AtomicInteger attempts = new AtomicInteger();

    @ParameterizedTest
    @EnumSource
    void aFollowerTakesOverFromACancelledLeader(ThreadKind kind) {
        var flights = new SingleFlight<String, Integer>();
        cancelFirstOfTwo(
                kind, () -> flights.call("key", this::blockTheFirstTime).value());
    }

    @ParameterizedTest
    @EnumSource
    void aCancelledCallerDoesNotUseUpAValue(ThreadKind kind) {
        Supplier<Integer> value = Once.value(this::blockTheFirstTime);
        cancelFirstOfTwo(kind, value::get);
        assertThat(value.get()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aCancelledCallerDoesNotUseUpAOnce(ThreadKind kind) {
        var once = new Once();
        cancelFirstOfTwo(kind, () -> {
            once.run(this::blockTheFirstTime);
            return attempts.get();
        });
    }

    private int blockTheFirstTime() throws InterruptedException {
        if (attempts.incrementAndGet() == 1) {
            started.send(true);
            new CountDownLatch(1).await();
        }
        return attempts.get();
    }

    private void cancelFirstOfTwo(ThreadKind kind, Callable<Integer> call) {
        Task<Integer> first = async(call);
        started.receive();
        var second = kind.startParked(() -> assertThat(call.call()).isEqualTo(2));
        first.cancel();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(first::await);
        second.join();
    }

    @Test
    void aPendingInterruptKeepsAFreeLockFromBeingTaken() {
        var both = new RWMutex();
        for (Lock lock : List.of(new Mutex(), both.readLock(), both.writeLock())) {
            assertRefusedWhenInterrupted(lock::lockInterruptibly);
            assertRefusedWhenInterrupted(() -> lock.tryLock(0, SECONDS));
            assertThat(lock.tryLock()).isTrue();
            lock.unlock();
        }
    }

    @Test
    @SuppressWarnings("WaitNotInLoop")
    void aPendingInterruptEndsAConditionsWaitBeforeTheLockIsReleased() {
        var mutex = new Mutex();
        assertThat(mutex.tryLock()).isTrue();
        var rival = ThreadKind.PLATFORM.startParked(() -> {
            mutex.lockInterruptibly();
            attempts.incrementAndGet();
            mutex.unlock();
        });
        assertRefusedWhenInterrupted(() -> mutex.newCondition().await());
        assertThat(attempts).hasValue(0);
        mutex.unlock();
        rival.join();
    }

    private static void assertRefusedWhenInterrupted(ThrowingCallable call) {
        Thread.currentThread().interrupt();
        assertThatExceptionOfType(InterruptedException.class).isThrownBy(call);
        assertThat(Thread.interrupted()).isFalse();
    }
}
