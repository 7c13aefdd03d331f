package dev.gosched;

import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SelectArmsTest {
    private final Chan<Integer> in = Chan.unbuffered();
    private final Chan<String> out = Chan.unbuffered();

    @ParameterizedTest
    @EnumSource
    void onlyTheChosenActionRunsAndGivesTheResult(ThreadKind kind) {
        var results = new ArrayList<String>();
        var selector = kind.startParked(() -> {
            Thread own = Thread.currentThread();
            var received = in.onReceive().then(n -> "got " + n, () -> "end");
            var sent = out.onSend("x").then(() -> Thread.currentThread() == own ? "sent" : "elsewhere");
            for (int i = 0; i < 4; i++) results.add(select(received, sent));
        });
        in.send(1);
        assertThat(out.receive()).isEqualTo("x");
        in.send(2);
        in.close();
        selector.join();
        assertThat(results).containsExactly("got 1", "sent", "got 2", "end");
    }

    @Test
    void actionsNeedNoResultAndArmsCanBeDisabled() {
        var seen = new ArrayList<Object>();
        Chan<Integer> ready = Chan.buffered(1);
        ready.send(7);
        ready.close();
        var take = ready.onReceive().thenRun(seen::add, () -> seen.add("end"));
        var idle = otherwise().thenRun(() -> seen.add("idle"));

        select(take.when(false), out.onSend(null).thenRun(seen::clear).when(false), idle);
        select(take, idle);
        select(take, idle);

        assertThat(seen).containsExactly("idle", 7, "end");
        assertThatExceptionOfType(ChannelClosedException.class)
                .isThrownBy(() -> select(ready.onReceive().thenRun(n -> seen.add(n))));
    }

    @Test
    void aCheckedFailureOfAnActionKeepsItsType() {
        var failure = new IOException();
        IOException caught = null;
        try {
            select(in.onReceive().then(n -> n + 1), otherwise().then(() -> {
                throw failure;
            }));
        } catch (IOException e) {
            caught = e;
        }
        assertThat(caught).isSameAs(failure);
    }

    @Test
    void anActionMayBlockOnTheChannelThatChoseIt() {
        go(() -> in.send(in.receive() + 1));
        int reply = select(in.onSend(1).then(() -> in.receive()));
        assertThat(reply).isEqualTo(2);
    }

    @Test
    void aMissingArmOrActionIsRefusedBeforeAnythingIsSent() {
        Chan<Integer> room = Chan.buffered(1);
        assertThatNullPointerException()
                .isThrownBy(() -> select(room.onSend(1).then(() -> 1), (Arm<Integer, RuntimeException>) null))
                .withMessageContaining("when(false)");
        assertThatNullPointerException().isThrownBy(() -> room.onSend(1).thenRun(null));
        assertThat(room.size()).isZero();
    }
}
