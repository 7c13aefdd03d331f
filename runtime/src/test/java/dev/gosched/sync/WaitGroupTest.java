package dev.gosched.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Go;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitGroupTest {
    private final WaitGroup group = new WaitGroup();

    @OnProcs
    void everyWaiterIsReleasedByTheLastDoneAndTheGroupCanBeUsedAgain() {
        for (int round = 0; round < 3; round++) {
            group.await();
            group.add(2);
            var waiters = Stream.generate(
                            () -> ThreadKind.GOROUTINE.start(group::await).parked())
                    .limit(4)
                    .toList();
            group.done();
            waiters.forEach(Started::parked);
            group.done();
            waiters.forEach(Started::join);
        }
    }

    @OnProcs
    void awaitNeverReturnsEarly() {
        Go.run(() -> {
            var finished = new AtomicInteger();
            for (int round = 1; round <= 2000; round++) {
                group.go(finished::incrementAndGet);
                group.go(() -> group.go(finished::incrementAndGet));
                group.await();
                assertThat(finished).hasValue(2 * round);
            }
        });
    }

    @Test
    void aNegativeCountIsRefusedAndChangesNothing() {
        group.add(1);
        assertThatIllegalStateException().isThrownBy(() -> group.add(-2)).withMessage("negative WaitGroup counter");
        group.done();
        assertThatIllegalStateException().isThrownBy(group::done);
    }

    @OnProcs
    void aRunCannotReturnAheadOfAFailureInTheGroup() {
        for (int round = 0; round < 200; round++) {
            var failure = new IllegalStateException();
            var fresh = new WaitGroup();
            assertThatThrownBy(() -> Go.run(() -> {
                        fresh.go(() -> {
                            throw failure;
                        });
                        fresh.await();
                    }))
                    .isSameAs(failure);
        }
    }
}
