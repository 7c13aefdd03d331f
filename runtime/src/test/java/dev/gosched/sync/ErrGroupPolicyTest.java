package dev.gosched.sync;

import static dev.gosched.Go.select;
import static dev.gosched.sync.ErrGroup.Option.COLLECT_FAILURES;
import static dev.gosched.sync.ErrGroup.Option.NO_INTERRUPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.GoException;
import dev.gosched.Task;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which tasks a group starts and stops, and what they inherit. */
class ErrGroupPolicyTest {
    private static final ScopedValue<String> USER = ScopedValue.newInstance();

    private final Context.Cancellable parent = Context.background().withCancel();
    private final RuntimeException failure = new IllegalStateException("first");
    private final AtomicInteger started = new AtomicInteger();

    private void fail() {
        throw failure;
    }

    @ParameterizedTest
    @EnumSource
    void noTaskStartsAfterAFailureNotEvenOneThatWaitedForItsTurn(ThreadKind kind) {
        var group = new ErrGroup();
        var failNow = new CountDownLatch(1);
        group.setLimit(1);
        group.go(() -> {
            failNow.await();
            fail();
        });
        var adder = kind.startParked(() -> {
            group.go(started::incrementAndGet);
            group.go(started::incrementAndGet);
            assertThat(group.tryGo(started::incrementAndGet)).isFalse();
            assertThatExceptionOfType(CancellationException.class)
                    .isThrownBy(group.async(started::incrementAndGet)::await);
        });
        failNow.countDown();
        adder.join();

        assertThatThrownBy(group::await).isSameAs(failure).hasNoSuppressedExceptions();
        assertThat(started).hasValue(0);
    }

    @Test
    void afterACancellationATaskStartsInterrupted() {
        var group = new ErrGroup(parent);
        parent.cancel();

        assertThat(group.async(Thread::interrupted).await()).isTrue();
        group.await();
    }

    @OnProcs
    void aCollectingGroupRunsEveryTaskAndListsEveryFailure() {
        var group = new ErrGroup(parent, COLLECT_FAILURES);
        group.setLimit(2);
        for (int i = 0; i < 300; i++) {
            String number = Integer.toString(i);
            group.go(() -> {
                assertThat(Thread.interrupted() || group.context().isDone()).isFalse();
                throw new IOException(number);
            });
        }

        assertThatExceptionOfType(GoException.class).isThrownBy(group::await).withCauseInstanceOf(IOException.class);
        assertThat(group.failures())
                .hasSize(300)
                .hasOnlyElementsOfType(IOException.class)
                .doesNotHaveDuplicates();
        assertThatIllegalStateException().isThrownBy(new ErrGroup()::failures);
    }

    @Test
    void aGroupThatDoesNotInterruptOnlyCancelsItsContext() {
        var group = new ErrGroup(parent, NO_INTERRUPT);
        Chan<Boolean> step = Chan.unbuffered();
        Task<Boolean> patient = group.async(() -> {
            step.receive();
            return step.receive() && !Thread.interrupted();
        });
        step.send(true);
        group.go(this::fail);
        select(group.context().onDone());
        var closer = ThreadKind.PLATFORM.startParked(
                () -> assertThatThrownBy(group::close).hasCause(failure));

        step.send(true);
        closer.join();
        assertThat(patient.await()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void tasksInheritTheScopedValuesOfWhoeverAddsThem(ThreadKind kind) {
        Chan<String> seen = Chan.buffered(4);
        var group = new ErrGroup();
        kind.start(() -> {
                    ScopedValue.where(USER, "ann")
                            .run(() -> group.go(() -> {
                                seen.send(USER.get());
                                group.go(() -> seen.send("nested " + USER.get()));
                            }));
                    seen.send(ScopedValue.where(USER, "bob")
                            .call(() -> group.async(USER::get))
                            .await());
                    group.go(() -> seen.send(USER.orElse("nobody")));
                    group.await();
                })
                .join();
        assertThat(seen.stream().limit(4)).containsExactlyInAnyOrder("ann", "nested ann", "bob", "nobody");
    }

    /** The JVM forgets a thread's bindings when its stack overflows, and finds them again in its frames. */
    @Test
    void scopedValuesSurviveAStackOverflow() {
        try (var group = new ErrGroup()) {
            Task<String> task = ScopedValue.where(USER, "ann")
                    .call(() -> group.async(() -> {
                        assertThatExceptionOfType(StackOverflowError.class).isThrownBy(() -> descend(Long.MAX_VALUE));
                        return USER.get();
                    }));
            assertThat(task.await()).isEqualTo("ann");
        }
    }

    private static long descend(long levels) {
        return levels == 0 ? 0 : 1 + descend(levels - 1);
    }
}
