package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.lockOSThread;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.unlockOSThread;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LockOSThreadTest {
    @OnProcs
    void aLockedGoroutineKeepsItsThreadThroughEveryKindOfWaitAndSharesItWithNone() {
        Set<Thread> others = ConcurrentHashMap.newKeySet();
        Go.run(() -> {
            lockOSThread();
            Thread own = Carrier.current();
            Chan<Integer> numbers = Chan.unbuffered();
            go(() -> {
                for (int _ : numbers) others.add(Carrier.current());
            });
            for (int i = 0; i < 200; i++) {
                numbers.send(i);
                yieldNow();
                if (i % 50 == 0) sleep(Duration.ofMillis(1));
                if (i % 100 == 0) Thread.sleep(1);
                assertThat(Carrier.current()).isSameAs(own);
            }
            assertThat(others).isNotEmpty().doesNotContain(own);
            unlockOSThread();
        });
    }

    @OnProcs
    void lockedGoroutinesThatPollAndYieldLetASleeperWake() {
        Go.run(() -> {
            var woke = new AtomicBoolean();
            var pollers = new WaitGroup();
            for (int i = 0; i < 10; i++) {
                pollers.go(() -> {
                    lockOSThread();
                    while (!woke.get()) yieldNow();
                    unlockOSThread();
                });
            }
            sleep(Duration.ofMillis(10));
            woke.set(true);
            pollers.await();
        });
    }

    @OnProcs
    void aThreadEndsWithAGoroutineThatLeftItLocked() {
        Thread left = async(() -> {
                    lockOSThread();
                    lockOSThread();
                    unlockOSThread();
                    return Carrier.current();
                })
                .await();
        Await.until("the OS thread has ended", () -> !left.isAlive());
        assertThat(async(Carrier::current).await()).isNotSameAs(left);
    }

    @OnProcs
    void balancedAndSurplusUnlocksFreeTheGoroutineAndItsThread() {
        Task<Thread> task = async(() -> {
            unlockOSThread();
            lockOSThread();
            lockOSThread();
            Thread own = Carrier.current();
            for (int i = 0; i < 3; i++) unlockOSThread();
            sleep(Duration.ofMillis(1));
            return own;
        });
        assertThat(task.await().isAlive()).isTrue();
    }

    @Test
    void aVirtualThreadOfAnotherSchedulerIsRefused() {
        var attempt = new FutureTask<Void>(Go::lockOSThread, null);
        Thread.startVirtualThread(attempt);
        assertThatThrownBy(attempt::get)
                .isInstanceOf(ExecutionException.class)
                .hasMessageContaining("only a goroutine");
    }
}
