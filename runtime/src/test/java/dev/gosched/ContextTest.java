package dev.gosched;

import static dev.gosched.Context.background;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.gosched.Context.Cancellable;
import dev.gosched.internal.Assembly;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.Uncaught;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ContextTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MOMENT = Duration.ofMillis(2);
    private static final int MILLION = 1_000_000;
    private static final Context.Key<String> USER = new Context.Key<>("user");

    private final Cancellable root = background().withCancel();
    private final Exception reason = new IOException("the client left");

    @Test
    void theBackgroundHasNothing() {
        assertLive(background());
        assertThat(background().deadline()).isEmpty();
        assertThat(background().value(USER)).isNull();
    }

    @Test
    void cancellationFlowsDownOnly() {
        Cancellable middle = root.withCancel();
        Context valued = middle.withValue(USER, "ann");
        List<Context> below = List.of(middle, valued, valued.withCancel(), valued.withTimeout(HOUR));
        Context sibling = root.withCancel();
        below.forEach(ContextTest::assertLive);

        middle.cancel();

        below.forEach(ctx -> assertDone(ctx, middle.cause()));
        assertThat(middle.cause()).isInstanceOf(CancellationException.class);
        assertLive(root);
        assertLive(sibling);
    }

    @Test
    void theFirstCauseToReachAContextStays() {
        Cancellable early = root.withCancel();
        Cancellable late = root.withCancel();
        var own = new IllegalStateException();

        early.cancel(own);
        root.cancel(reason);
        root.cancel(own);
        late.cancel(own);

        assertDone(early, own);
        assertDone(root, reason);
        assertDone(late, reason);
    }

    @Test
    void theChildOfAFinishedParentIsBornFinished() {
        root.cancel(reason);

        assertDone(root.withCancel(), reason);
        assertDone(root.withTimeout(HOUR), reason);
        assertDone(root.withTimeout(Duration.ZERO), reason);
    }

    @Test
    void throwIfDoneCarriesTheCause() {
        root.throwIfDone();
        root.cancel(reason);

        assertThatExceptionOfType(CancellationException.class)
                .isThrownBy(root::throwIfDone)
                .withCause(reason);
    }

    @ParameterizedTest
    @EnumSource
    void cancellingWakesAnyKindOfThread(ThreadKind kind) {
        Context child = root.withCancel();
        var waiter = kind.startParked(() -> {
            select(child.onDone());
            assertDone(child, reason);
        });

        root.cancel(reason);

        waiter.join();
    }

    @OnProcs
    void aTimeoutEndsItsDescendantsAndIsNeverEarly() {
        long start = System.nanoTime();
        Context timed = root.withTimeout(MOMENT);
        Context descendant = timed.withCancel().withCancel();

        select(descendant.onDone());

        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(MOMENT.toNanos());
        assertThat(timed.cause()).isInstanceOf(TimeoutException.class).isSameAs(descendant.cause());
        assertLive(root);
    }

    @Test
    void aPastDeadlineIsFinishedOnReturnAndAFarOneNever() {
        assertDone(root.withDeadline(Instant.MIN, reason), reason);
        assertDone(root.withTimeout(Duration.ofSeconds(Long.MIN_VALUE), reason), reason);
        assertLive(root.withDeadline(Instant.MAX));
        assertLive(root.withTimeout(ChronoUnit.FOREVER.getDuration()));
    }

    @Test
    void theEarliestDeadlineGoverns() {
        Instant soon = Instant.now().plus(HOUR);
        try (var parent = root.withDeadline(soon)) {
            assertThat(parent.withDeadline(soon.plus(HOUR)).deadline()).contains(soon);
            assertThat(parent.withCancel().withValue(USER, "ann").deadline()).contains(soon);
            Context shorter = parent.withTimeout(HOUR.dividedBy(2));
            assertThat(shorter.deadline().orElseThrow()).isBetween(Instant.now(), soon);
            assertThat(shorter.deadline()).isEqualTo(shorter.withCancel().deadline());
        }

        Context child = root.withTimeout(MOMENT, reason).withTimeout(HOUR, new IllegalStateException());
        select(child.onDone());
        assertDone(child, reason);
    }

    @Test
    void aDeadlinesCauseAppliesOnlyOnExpiry() {
        Cancellable timed = root.withTimeout(HOUR, reason);
        timed.close();

        assertThat(timed.cause()).isInstanceOf(CancellationException.class);
    }

    @Test
    void theNearestValueWinsAndKeysAreComparedByIdentity() {
        Context outer = root.withValue(USER, "ann");
        Context inner = outer.withCancel().withValue(USER, "bob").withTimeout(HOUR);

        assertThat(outer.value(USER)).isEqualTo("ann");
        assertThat(inner.value(USER)).isEqualTo("bob");
        assertThat(inner.value(new Context.Key<String>("user"))).isNull();
        assertThatNullPointerException().isThrownBy(() -> root.withValue(null, "ann"));
        root.cancel();
    }

    @Test
    void withoutCancelKeepsOnlyTheValues() {
        Context detached = root.withTimeout(HOUR).withValue(USER, "ann").withoutCancel();
        Context child = detached.withCancel();

        root.cancel(reason);

        assertLive(detached);
        assertLive(child);
        assertThat(child.deadline()).isEmpty();
        assertThat(child.value(USER)).isEqualTo("ann");
    }

    @Test
    void aFinishedChildIsKeptByNeitherItsParentNorItsTimer() {
        var cancelled = causeOf(root.withTimeout(HOUR));
        var expired = new WeakReference<>(awaitCause(root.withTimeout(MOMENT)));

        Await.collectingUntil("both are collected", () -> cancelled.refersTo(null) && expired.refersTo(null));
        assertLive(root);
    }

    @Test
    void aMillionChildrenAreCancelledWithNoGoroutine() {
        long spawned = Assembly.shared().spawnedCount();
        List<Cancellable> children =
                Stream.generate(root::withCancel).limit(MILLION).toList();

        root.cancel();

        assertThat(children.stream().filter(Context::isDone).count()).isEqualTo(MILLION);
        assertThat(Assembly.shared().spawnedCount() - spawned).isLessThan(1_000); // other tests may leave stragglers
    }

    @Test
    void aChainAMillionDeepNeedsNoRecursion() {
        Context last = root.withValue(USER, "ann");
        var depth = new Context.Key<Boolean>("deep");
        for (int i = 0; i < MILLION; i++) last = last.withCancel().withValue(depth, true);

        root.cancel(reason);

        assertDone(last, reason);
        assertThat(last.value(USER)).isEqualTo("ann");
    }

    @OnProcs
    void everyOverlappingCancelReturnsWithItsWholeSubtreeDone() {
        var random = new Random(1);
        for (int round = 0; round < 20; round++) {
            var spine = new ArrayList<>(List.of(background().withCancel()));
            for (int i = 0; i < 5; i++) spine.add(spine.getLast().withCancel());
            var below = new ArrayList<Context>(List.of(spine.getLast()));
            for (int i = 0; i < 5_000; i++) {
                Context parent = below.get(random.nextInt(below.size()));
                below.add(random.nextBoolean() ? parent.withCancel() : parent.withTimeout(HOUR));
            }
            Cancellable start = background().withCancel();
            var arrived = new AtomicInteger();

            ThreadKind.runMixed(spine.size(), i -> () -> {
                if (arrived.incrementAndGet() == spine.size()) start.cancel();
                select(start.onDone());
                spine.get(i).cancel();
                assertThat(below.stream().allMatch(Context::isDone)).isTrue();
            });
        }
    }

    @OnProcs
    void noChildMadeDuringACancelIsMissed() {
        var made = new AtomicInteger();
        ThreadKind.runMixed(6, _ -> () -> {
            var children = new ArrayList<Context>();
            while (!root.isDone()) {
                root.withTimeout(HOUR).close();
                children.add(root.withCancel());
                if (made.incrementAndGet() == 30_000) root.cancel();
            }
            children.forEach(child -> select(child.onDone()));
        });
    }

    @Test
    void afterDoneRunsEachRegistrationOnceUnlessStopped() {
        Chan<String> ran = Chan.buffered(3);
        var first = root.afterDone(() -> ran.send("first"));
        var stopped = root.afterDone(() -> ran.send("stopped"));
        assertThat(stopped.stop()).isTrue();
        assertThat(stopped.stop()).isFalse();

        root.cancel();
        root.cancel();
        assertThat(ran.receive()).isEqualTo("first");
        assertThat(first.stop()).isFalse();

        var late = root.afterDone(() -> ran.send("late"));
        assertThat(late.stop()).isFalse();
        assertThat(ran.receive()).isEqualTo("late");
        assertThat(ran.tryReceive()).isNull();
        assertThat(background().afterDone(() -> ran.send("never")).stop()).isTrue();
    }

    @OnProcs
    void stopRacingACancelSaysTrulyWhetherTheBodyRuns() {
        var ran = new AtomicInteger();
        int expected = 0;
        for (int i = 0; i < 2_000; i++) {
            Cancellable ctx = background().withCancel();
            var registration = ctx.afterDone(ran::incrementAndGet);
            Task<Boolean> stop = Go.async(registration::stop);
            for (int spin = 0; spin < i; spin++) Thread.onSpinWait();
            ctx.cancel();
            if (!stop.await()) expected++;
        }
        int runs = expected;
        Await.until("every body that was not stopped has run", () -> ran.get() >= runs);
        assertThat(ran).hasValue(runs);
    }

    @Test
    void aFailureAfterDoneIsReported() {
        try (var uncaught = Uncaught.capture()) {
            root.withTimeout(MOMENT).afterDone(() -> {
                throw reason;
            });
            assertThat(uncaught.next()).isSameAs(reason);
        }
    }

    /** The cause is reachable for as long as the context's node is. */
    private static WeakReference<Throwable> causeOf(Cancellable ctx) {
        ctx.cancel();
        return new WeakReference<>(ctx.cause());
    }

    private static Throwable awaitCause(Context ctx) {
        select(ctx.onDone());
        return ctx.cause();
    }

    private static void assertLive(Context ctx) {
        assertThat(ctx.isDone()).isFalse();
        assertThat(ctx.cause()).isNull();
        assertThat(select(ctx.onDone(), otherwise())).isEqualTo(1);
    }

    private static void assertDone(Context ctx, Throwable cause) {
        assertThat(ctx.isDone()).isTrue();
        assertThat(ctx.cause()).isNotNull().isSameAs(cause);
        assertThat(select(ctx.onDone(), otherwise())).isZero();
    }
}
