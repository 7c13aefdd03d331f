package dev.gosched.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.GoException;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OnceTest {
    private final Once once = new Once();
    private final AtomicInteger runs = new AtomicInteger();

    @ParameterizedTest
    @EnumSource
    void othersWaitForTheOneRun(ThreadKind kind) {
        Chan<Boolean> finish = Chan.unbuffered();
        Body call = () -> {
            once.run(() -> {
                finish.receive();
                runs.incrementAndGet();
            });
            assertThat(runs).hasValue(1);
        };
        var callers = Stream.generate(() -> kind.startParked(call)).limit(4).toList();

        finish.send(true);

        callers.forEach(ThreadKind.Started::join);
    }

    @OnProcs
    void racingCallersGetTheOneValue() {
        List<Supplier<Integer>> values = IntStream.range(0, 10_000)
                .mapToObj(i -> Once.<Integer>value(() -> {
                    runs.incrementAndGet();
                    return i;
                }))
                .toList();

        ThreadKind.runMixed(6, _ -> () -> {
            for (int i = 0; i < values.size(); i++)
                assertThat(values.get(i).get()).isEqualTo(i);
        });

        assertThat(runs).hasValue(values.size());
    }

    @Test
    void aFailureUsesItUpAndReachesOnlyItsCaller() {
        var failure = new IOException();
        assertThatExceptionOfType(GoException.class)
                .isThrownBy(() -> once.run(() -> {
                    throw failure;
                }))
                .withCause(failure);

        once.run(runs::incrementAndGet);

        assertThat(runs).hasValue(0);
    }

    @Test
    void aWrapperRepeatsItsFailure() {
        var failure = new IllegalStateException();
        Runnable action = Once.action(() -> {
            runs.incrementAndGet();
            throw failure;
        });

        assertThatThrownBy(action::run).isSameAs(failure);
        assertThatThrownBy(action::run).isSameAs(failure);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aCallFromTheBodyIsRefused() {
        assertThatIllegalStateException().isThrownBy(() -> once.run(() -> once.run(() -> {})));
    }
}
