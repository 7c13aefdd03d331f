package dev.gosched.sync;

import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SingleFlightTest {
    private final SingleFlight<String, String> flights = new SingleFlight<>();
    private final Chan<String> answers = Chan.unbuffered();

    @ParameterizedTest
    @EnumSource
    void overlappingCallersShareOneCallAndNothingIsCached(ThreadKind kind) {
        Body call = () -> assertThat(flights.call("key", answers::receive)).isEqualTo(result("first", true));
        var callers = Stream.generate(() -> kind.startParked(call)).limit(4).toList();
        assertThat(flights.call("other", () -> "apart")).isEqualTo(result("apart", false));

        answers.send("first");

        callers.forEach(ThreadKind.Started::join);
        assertThat(flights.call("key", () -> "second")).isEqualTo(result("second", false));
    }

    @Test
    void aFailureReachesEveryCaller() {
        var callers = List.of(startCall(answers), startCall(answers));

        answers.close();

        assertThatThrownBy(callers.getFirst()::await).isSameAs(catchThrowable(callers.getLast()::await));
    }

    @Test
    void theEndOfAForgottenCallLeavesItsSuccessorAlone() {
        Chan<String> newAnswers = Chan.unbuffered();
        var forgotten = startCall(answers);
        flights.forget("key");
        var successor = startCall(newAnswers);

        answers.send("old");
        assertThat(forgotten.await()).isEqualTo(result("old", false));
        var follower = startCall(answers);
        newAnswers.send("new");

        assertThat(List.of(successor.await(), follower.await())).containsOnly(result("new", true));
    }

    @Test
    void anInterruptedFollowerLeavesAlone() {
        var leader = startCall(answers);
        var follower = startCall(answers);

        follower.cancel();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(follower::await);
        answers.send("value");

        assertThat(leader.await().value()).isEqualTo("value");
    }

    @Test
    void aCallForItsOwnKeyIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        flights.call("key", () -> flights.call("key", () -> "").value()));
    }

    @OnProcs
    void callsForOneKeyNeverOverlap() {
        var running = new AtomicInteger();
        ThreadKind.runMixed(6, _ -> () -> {
            for (int i = 0; i < 3_000; i++) {
                var outcome = flights.call("key", () -> {
                    int others = running.getAndIncrement();
                    yieldNow();
                    running.decrementAndGet();
                    return "others: " + others;
                });
                assertThat(outcome.value()).isEqualTo("others: 0");
            }
        });
    }

    private Task<SingleFlight.Result<String>> startCall(Chan<String> source) {
        return Await.parkedTask(() -> flights.call("key", source::receive));
    }

    private static SingleFlight.Result<String> result(String value, boolean shared) {
        return new SingleFlight.Result<>(value, shared);
    }
}
