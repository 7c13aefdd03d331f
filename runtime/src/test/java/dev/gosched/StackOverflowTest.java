package dev.gosched;

import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.sync.Mutex;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.OnProcs;
import java.util.concurrent.atomic.AtomicLong;

/** Each operation is tried at every depth near the end of the stack, so the overflow meets each of its steps. */
class StackOverflowTest {
    private static final int ROUNDS = 3;
    private static final int SUCCESSES_PER_ROUND = 300;
    private static final int WARM_UPS_PER_ROUND = 3_000;

    @OnProcs
    void aSendThatOverflowsHasNoEffectAndEveryOtherIsDelivered() {
        Go.run(() -> {
            Chan<Boolean> chan = Chan.unbuffered();
            Task<Long> received = Go.async(() -> {
                long count = 0;
                while (chan.receiveOrNull() != null) count++;
                return count;
            });
            long sent = atTheBrink(() -> chan.send(true)) + atTheBrink(() -> select(chan.onSend(true)));
            chan.close();
            assertThat(received.await()).isEqualTo(sent);
        });
    }

    @OnProcs
    void aReceiveThatOverflowsLosesNoElement() {
        Go.run(() -> {
            Chan<Long> chan = Chan.buffered(2);
            go(() -> {
                for (long i = 0; ; i++) chan.send(i);
            });
            long received = atTheBrink(chan::receive);
            assertThat(chan.receive()).isEqualTo(received);
        });
    }

    @OnProcs
    void aSpawnThatOverflowsStartsNothing() {
        Go.run(() -> {
            var ran = new AtomicLong();
            Body body = ran::incrementAndGet;
            long spawned = atTheBrink(() -> go(body));
            while (ran.get() < spawned) yieldNow();
            assertThat(ran).hasValue(spawned);
        });
    }

    @OnProcs
    void noLockIsLeftHeld() {
        Go.run(() -> {
            var mutex = new Mutex();
            Chan<Boolean> idle = Chan.unbuffered();
            var workers = new WaitGroup();
            for (int i = 0; i < 2; i++) {
                workers.go(() -> atTheBrink(() -> {
                    select(idle.onReceive(), otherwise());
                    mutex.lock();
                    try {
                        yieldNow();
                    } finally {
                        mutex.unlock();
                    }
                }));
            }
            workers.await();
            assertThat(mutex.tryLock()).isTrue();
            idle.close();
        });
    }

    /** Returns how many times the operation returned. */
    private static long atTheBrink(Runnable operation) {
        operation.run(); // a class that fails to initialise stays broken, so all are initialised here
        long[] successes = {1};
        for (int round = 1; round <= ROUNDS; round++) {
            descend(operation, successes, successes[0] + SUCCESSES_PER_ROUND);
            // Compiled code overflows at other places than interpreted code.
            for (int i = 0; i < WARM_UPS_PER_ROUND; i++, successes[0]++) operation.run();
        }
        return successes[0];
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void descend(Runnable operation, long[] successes, long enough) {
        try {
            descend(operation, successes, enough);
        } catch (StackOverflowError bottom) {
            // On the way back up, each frame has a little more room than the last.
        }
        if (successes[0] >= enough) return;
        operation.run();
        successes[0]++;
    }
}
