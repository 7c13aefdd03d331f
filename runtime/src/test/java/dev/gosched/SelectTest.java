package dev.gosched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SelectTest {
    private final Chan<Integer> idle = Chan.unbuffered();

    @OnProcs
    void eachBufferedSendFiresOnceAndADisabledCaseNever() {
        Go.run(() -> {
            Chan<Integer> a = Chan.buffered(1);
            Chan<Integer> b = Chan.buffered(1);
            Chan<Integer> disabled = Chan.buffered(1);
            var chosen = new ArrayList<Integer>();
            for (int i = 0; i < 3; i++) {
                chosen.add(
                        select(a.onSend(i), b.onSend(i), disabled.onSend(null).when(false), otherwise()));
            }
            assertThat(chosen).containsExactlyInAnyOrder(0, 1, 3).endsWith(3);
            assertThat(List.of(a.receive(), b.receive())).containsExactlyInAnyOrder(0, 1);
            assertThat(disabled.size()).isZero();
        });
    }

    @OnProcs
    void aSelectWithNoCaseThatCanBeReadyBlocksOrTakesItsDefault() {
        Chan<Integer> closed = closed();
        List<List<Case>> stuck = List.of(
                List.of(),
                List.of(closed.onReceive().when(false), closed.onSend(1).when(false)),
                List.of(otherwise().when(false)),
                List.of(idle.onReceive()),
                List.of(idle.onSend(1)),
                List.of(idle.onSend(1), idle.onReceive()));
        for (List<Case> cases : stuck) {
            assertThat(select(Stream.concat(cases.stream(), Stream.of(otherwise()))
                            .toList()))
                    .isEqualTo(cases.size());

            var selector = ThreadKind.GOROUTINE.call(() -> select(cases)).parked();
            selector.thread().interrupt();
            assertThatThrownBy(selector::join).isInstanceOf(CancellationException.class);
        }
    }

    @OnProcs
    void aDefaultLosesToAParkedPartner() {
        var sender = ThreadKind.GOROUTINE.start(() -> idle.send(7)).parked();
        Receive<Integer> receive = idle.onReceive();
        assertThat(select(otherwise(), receive)).isEqualTo(1);
        assertThat(receive.value()).isEqualTo(7);
        sender.join();

        var receiver = ThreadKind.GOROUTINE.call(idle::receive).parked();
        assertThat(select(otherwise(), idle.onSend(8))).isEqualTo(1);
        assertThat(receiver.join()).isEqualTo(8);
    }

    @Test
    void aClosedChannelIsReadyForBothEvenWithADefault() {
        Receive<Integer> receive = closed().onReceive();
        assertThat(select(idle.onReceive(), receive, otherwise())).isEqualTo(1);
        assertThat(receive.closed()).isTrue();
        assertThatThrownBy(receive::value).isInstanceOf(ChannelClosedException.class);
        assertThatThrownBy(() -> select(closed().onSend(1), otherwise())).isInstanceOf(ChannelClosedException.class);
    }

    @OnProcs
    void aCloseDuringTheWaitEndsAReceiveAndFailsASend() {
        Chan<Integer> in = Chan.unbuffered();
        Chan<Integer> out = Chan.unbuffered();
        Receive<Integer> receive = in.onReceive();
        var receiver = ThreadKind.GOROUTINE
                .call(() -> select(idle.onReceive(), receive))
                .parked();
        var sender = ThreadKind.GOROUTINE
                .call(() -> select(idle.onReceive(), out.onSend(1)))
                .parked();
        in.close();
        out.close();
        assertThat(receiver.join()).isEqualTo(1);
        assertThat(receive.closed()).isTrue();
        assertThatThrownBy(sender::join).isInstanceOf(ChannelClosedException.class);
        assertThat(idle.trySend(1)).isFalse();
    }

    @Test
    void onlyTheWinningCaseTakesEffect() {
        Chan<Integer> a = Chan.buffered(1);
        Chan<Integer> b = Chan.buffered(1);
        a.send(0);
        b.send(1);
        var cases = List.of(a.onReceive(), b.onReceive());
        int winner = select(cases);
        assertThat(cases.get(winner).value()).isEqualTo(winner);
        assertThatIllegalStateException()
                .isThrownBy(cases.get(1 - winner)::value)
                .withMessageContaining("did not choose it");
        assertThat(a.size() + b.size()).isOne();
    }

    @OnProcs
    void aSelectThatWinsElsewhereLeavesASharedQueueIntact() {
        for (int position = 0; position < 3; position++) {
            Chan<Integer> other = Chan.unbuffered();
            var receivers = new ArrayList<Started<Integer>>();
            for (int i = 0; i < position; i++)
                receivers.add(ThreadKind.GOROUTINE.call(idle::receive).parked());
            var twice = ThreadKind.GOROUTINE
                    .call(() -> select(idle.onReceive(), idle.onReceive(), other.onReceive()))
                    .parked();
            while (receivers.size() < 2)
                receivers.add(ThreadKind.GOROUTINE.call(idle::receive).parked());

            other.send(0);
            assertThat(twice.join()).isEqualTo(2);
            receivers.add(ThreadKind.GOROUTINE.call(idle::receive).parked());
            for (int i = 0; i < 3; i++) assertThat(idle.trySend(i)).isTrue();
            assertThat(receivers.stream().map(Started::join)).containsExactly(0, 1, 2);
            assertThat(idle.trySend(3)).isFalse();
        }
    }

    /** golang/go#21806. */
    @OnProcs
    void twoReadyCasesAmongIdleOnesAreChosenEvenly() {
        Chan<Integer> closed = closed();
        int[] wins = draw(10_000, idle.onReceive(), idle.onReceive(), closed.onReceive(), closed().onReceive());
        assertThat(wins[0] + wins[1]).isZero();
        assertThat(wins[2]).as("within 10 standard deviations").isBetween(4500, 5500);
    }

    @OnProcs
    void aChannelListedSeveralTimesCountsEachTimeInTheDraw() {
        Chan<Integer> roomy = Chan.buffered(9000);
        for (int wins : draw(9000, roomy.onSend(0), roomy.onSend(1), roomy.onSend(2))) {
            assertThat(wins).as("within 10 standard deviations").isBetween(2550, 3450);
        }
    }

    @OnProcs
    void theDefaultIsNeverTakenWhileReadinessMovesBetweenChannels() {
        Go.run(() -> {
            for (int round = 0; round < 4000; round++) {
                Chan<Integer> a = Chan.buffered(1);
                Chan<Integer> b = Chan.buffered(1);
                a.send(1);
                Task<Integer> chosen = async(() -> select(b.onReceive(), a.onReceive(), otherwise()));
                if (round % 2 == 0) b.send(1);
                else b.close();
                a.tryReceive();
                assertThat(chosen.await()).isLessThan(2);
            }
        });
    }

    /** Of two tokens, the mover holds at most one, so at every instant one of the channels has the other. */
    @OnProcs
    void theDefaultIsJudgedAtOneInstantUnderConstantMovement() {
        var chans = List.of(Chan.<Integer>buffered(2), Chan.<Integer>buffered(2));
        chans.forEach(chan -> chan.send(0));
        Go.run(() -> {
            go(() -> {
                for (int i = 0; !Thread.currentThread().isInterrupted(); i ^= 1) {
                    Integer token = chans.get(i).tryReceive();
                    if (token != null) chans.get(i ^ 1).send(token);
                }
            });
            Case[] cases = {chans.get(0).onReceive(), chans.get(1).onReceive(), otherwise()};
            for (int i = 0; i < 100_000; i++) {
                int chosen = select(cases);
                assertThat(chosen).isLessThan(2);
                chans.get(chosen).send(0);
            }
        });
    }

    @OnProcs
    void aSelectNeverPairsWithItself() {
        Go.run(() -> {
            var group = new WaitGroup();
            for (int self : List.of(0, 1)) {
                group.go(() -> {
                    Receive<Integer> receive = idle.onReceive();
                    for (int i = 0; i < 2000; i++) {
                        if (select(idle.onSend(self), receive) == 1)
                            assertThat(receive.value()).isEqualTo(1 - self);
                    }
                });
            }
            group.await();
        });
    }

    @OnProcs
    void plainAndSelectingPartnersAllFinishWithEveryValue() {
        int count = 5000;
        var chans = Stream.of(0, 0, 2, 3).map(Chan::<Integer>buffered).toList();
        var sum = new LongAdder();
        Go.run(() -> {
            var group = new WaitGroup();
            for (var chan : chans) {
                group.go(() -> IntStream.range(0, count).forEach(chan::send));
                group.go(() -> IntStream.range(0, count).forEach(_ -> sum.add(chan.receive())));
            }
            group.go(() -> {
                int[] sent = new int[4];
                for (int i = 0; i < 4 * count; i++) {
                    sent[select(cases(c -> chans.get(c).onSend(sent[c]).when(sent[c] < count)))]++;
                }
            });
            group.go(() -> {
                // In the opposite order, so that two selects meet each other's locks both ways round.
                var receives = chans.reversed().stream().map(Chan::onReceive).toList();
                int[] received = new int[4];
                for (int i = 0; i < 4 * count; i++) {
                    int chosen = select(cases(c -> receives.get(c).when(received[c] < count)));
                    received[chosen]++;
                    sum.add(receives.get(chosen).value());
                }
            });
            group.await();
        });
        assertThat(sum.sum()).isEqualTo(4L * count * (count - 1));
    }

    @OnProcs
    void aSelectOfTheMostCasesBlocksAndWakes() {
        var chans = Stream.generate(Chan::<Integer>unbuffered).limit(65_536).toList();
        var selector = ThreadKind.GOROUTINE
                .call(() -> select(chans.stream().map(Chan::onReceive).toList()))
                .parked();
        chans.get(54_321).send(1);
        assertThat(selector.join()).isEqualTo(54_321);
        assertThat(chans.getLast().trySend(1)).isFalse();
    }

    @Test
    void aMalformedSelectIsRefusedBeforeAnyCaseTakesEffect() {
        Chan<Integer> ready = Chan.buffered(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(Collections.nCopies(65_537, ready.onSend(1))))
                .withMessageContaining("at most 65536 cases");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(ready.onSend(1), otherwise(), otherwise()))
                .withMessageContaining("at most one otherwise");
        assertThatNullPointerException()
                .isThrownBy(() -> select(ready.onSend(1), null))
                .withMessageContaining("when(false)");
        assertThatNullPointerException().isThrownBy(() -> select(ready.onSend(1), idle.onSend(null)));
        assertThat(ready.size()).isZero();
    }

    private static List<Case> cases(IntFunction<Case> each) {
        return IntStream.range(0, 4).mapToObj(each).toList();
    }

    private static int[] draw(int times, Case... cases) {
        int[] wins = new int[cases.length];
        Go.run(() -> {
            for (int i = 0; i < times; i++) wins[select(cases)]++;
        });
        return wins;
    }

    private static Chan<Integer> closed() {
        Chan<Integer> chan = Chan.unbuffered();
        chan.close();
        return chan;
    }
}
