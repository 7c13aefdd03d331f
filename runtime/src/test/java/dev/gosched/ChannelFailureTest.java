package dev.gosched;

import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChannelFailureTest {
    private final IOException failure = new IOException("disk");
    private final Chan<Integer> chan = Chan.buffered(2);

    private List<Body> waysToReceive(Chan<Integer> from) {
        return List.of(
                from::receive,
                from::receiveOrNull,
                () -> from.receive(Context.background()),
                () -> from.receiveOrNull(Context.background()),
                () -> from.tryReceive(Duration.ofHours(1)),
                () -> from.forEach(_ -> {}),
                () -> assertThat(from.stream().toList()).isNull(),
                () -> select(from.onReceive()),
                () -> select(from.onReceive().then(_ -> "element", () -> "end")),
                () -> Chan.<Integer>buffered(1).sendAll(from.toPublisher()));
    }

    private void assertFails(Body receive) {
        assertThatThrownBy(receive::run)
                .isNotInstanceOf(ChannelClosedException.class)
                .cause()
                .isSameAs(failure);
    }

    @Test
    void whatIsBufferedComesFirstAndThenEveryReceiveThrows() {
        chan.send(1);
        chan.close(failure);
        assertThat(chan.receive()).isEqualTo(1);
        assertFails(chan::tryReceive);
        waysToReceive(chan).forEach(this::assertFails);
    }

    @ParameterizedTest
    @EnumSource
    void waitingReceiversAndSendersHearOfIt(ThreadKind kind) {
        Chan<Integer> full = Chan.unbuffered();
        var waiting = new ArrayList<ThreadKind.Started<Void>>();
        for (Body receive : waysToReceive(chan)) waiting.add(kind.startParked(() -> assertFails(receive)));
        waiting.add(kind.startParked(() -> assertThatExceptionOfType(ChannelClosedException.class)
                .isThrownBy(() -> full.send(1))
                .withCause(failure)));
        chan.close(failure);
        full.close(failure);
        waiting.forEach(ThreadKind.Started::join);
    }

    @Test
    void aCaseTellsWhichChannelFailedAndNeverPassesForClosed() {
        var broken = chan.onReceive();
        var sound = Chan.unbuffered().onReceive();
        chan.close(failure);
        assertFails(() -> select(sound, broken));
        assertThat(broken.failure()).isSameAs(failure);
        assertThat(sound.failure()).isNull();
        assertFails(broken::closed);
        assertFails(broken::value);
    }

    @Test
    void aStageOfAPipelinePassesOnTheFirstCause() {
        Chan<Integer> next = Chan.unbuffered();
        chan.close(failure);
        try (next) {
            try {
                chan.forEach(next::send);
            } catch (ChannelFailedException upstream) {
                next.close(upstream);
            }
        }
        assertFails(next::receive);
    }

    @Test
    void aFailureThatComesTooLateIsThrownBack() {
        chan.close();
        assertThatExceptionOfType(ChannelClosedException.class)
                .isThrownBy(() -> chan.close(failure))
                .withCause(failure);
        assertThat(chan.receiveOrNull()).isNull();
    }
}
