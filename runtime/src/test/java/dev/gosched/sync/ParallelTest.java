package dev.gosched.sync;

import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ParallelTest {
    private static final List<Integer> NUMBERS = IntStream.range(0, 500).boxed().toList();

    private final Context.Cancellable ctx = Context.background().withCancel();
    private final AtomicInteger running = new AtomicInteger();
    private final IOException failure = new IOException();

    @ParameterizedTest
    @EnumSource
    void resultsKeepTheirOrderAndCallsKeepTheLimit(ThreadKind kind) {
        var mapping = kind.call(() -> Parallel.map(ctx, NUMBERS, 3, n -> {
            assertThat(running.incrementAndGet()).isLessThanOrEqualTo(3);
            for (int i = 0; i < n % 5; i++) Go.yieldNow();
            running.decrementAndGet();
            return n;
        }));
        assertThat(mapping.join()).isEqualTo(NUMBERS);
    }

    @Test
    void aSlowCallHoldsUpNoOtherAndAResultMayBeNull() {
        var others = new CountDownLatch(NUMBERS.size() - 1);
        List<Object> results = Parallel.map(ctx, NUMBERS, 2, n -> {
            if (n == 0) others.await();
            else others.countDown();
            return null;
        });
        assertThat(results).hasSameSizeAs(NUMBERS).containsOnlyNulls();
        assertThat(Parallel.map(ctx, List.<String>of(), Integer.MAX_VALUE, String::length))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anEndlessInputIsReadOnlyALittleAheadUntilTheConsumerThrows(ThreadKind kind) {
        Iterable<Integer> endless = () -> Stream.iterate(0, n -> n + 1).iterator();
        var next = new AtomicInteger();
        var mapping = kind.start(() -> Parallel.map(ctx, endless, 2, n -> running.incrementAndGet() > 0 ? n : -1, n -> {
            assertThat(n).isEqualTo(next.getAndIncrement());
            Await.until("it has read ahead", () -> running.get() >= n + 5);
            assertThat(running).hasValue(n + 5);
            if (n == 20) throw failure;
        }));
        assertThatThrownBy(mapping::join).cause().isSameAs(failure);
    }

    @OnProcs
    void aFailureStopsTheOtherCallsAndAnInputThatWaits() {
        Chan<Integer> inputs = Chan.buffered(2);
        inputs.send(0);
        inputs.send(1);
        var firstRuns = new CountDownLatch(1);
        assertThatThrownBy(() -> Parallel.map(ctx, inputs, 4, n -> {
                    if (n == 1) {
                        firstRuns.await();
                        throw failure;
                    }
                    try {
                        firstRuns.countDown();
                        return select();
                    } finally {
                        running.incrementAndGet();
                    }
                }))
                .hasNoSuppressedExceptions()
                .cause()
                .isSameAs(failure);
        assertThat(running).hasValue(1);
    }

    @Test
    void brokenInputsAndADoneContextGiveNoPartialList() {
        Chan<Integer> inputs = Chan.buffered(1);
        inputs.send(1);
        inputs.close(failure);
        assertThatThrownBy(() -> Parallel.map(ctx, inputs, 1, n -> n)).hasCause(failure);

        for (int i = 0; i < 2; i++) { // the second time, it is done already
            assertThatExceptionOfType(CancellationException.class)
                    .isThrownBy(() -> Parallel.map(ctx, NUMBERS, 2, n -> {
                        if (n == 100) ctx.cancel(failure);
                        return n;
                    }))
                    .withCause(failure);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> Parallel.map(ctx, NUMBERS, 0, n -> n));
    }
}
