package dev.gosched.verify;

import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.verify.Model.require;
import static dev.gosched.verify.Mutation.DEFAULT_IS_TAKEN_ON_HINTS;
import static dev.gosched.verify.Mutation.GIVING_UP_TAKES_NO_LOCK;
import static dev.gosched.verify.Mutation.SELECT_IS_CLAIMED_BLINDLY;
import static dev.gosched.verify.Mutation.SELECT_JOINS_WITHOUT_LOCKS;
import static dev.gosched.verify.Mutation.SEND_TAKES_NO_LOCK;
import static dev.gosched.verify.Mutation.WAITER_IS_NOT_WOKEN;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Receive;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

/** An element is received once if its send succeeded and never otherwise, and nobody is left waiting. */
class ChannelInterleavingTest {
    @Test
    void elementsArriveInOrderAndThenTheEnd() {
        Model.check(
                () -> {
                    Chan<Integer> chan = Chan.buffered(1);
                    Actor.runAll(
                            () -> {
                                chan.send(1);
                                chan.send(2);
                                chan.close();
                            },
                            () -> require(
                                    chan.receive() == 1 && chan.receive() == 2 && chan.receiveOrNull() == null,
                                    "first in, first out"));
                },
                SEND_TAKES_NO_LOCK,
                WAITER_IS_NOT_WOKEN);
    }

    @Test
    void anInterruptedReceiveTakesTheElementOrLeavesIt() {
        Model.check(
                () -> {
                    Chan<Integer> chan = Chan.buffered(1);
                    int[] received = {0};
                    Actor receiver = Actor.start(() -> {
                        try {
                            received[0] = chan.receive();
                        } catch (CancellationException interrupted) {
                            received[0] = 0;
                        }
                    });
                    receiver.cancel();
                    chan.send(1);
                    receiver.finish();
                    require(received[0] + chan.size() == 1, "the element is in one place");
                },
                GIVING_UP_TAKES_NO_LOCK);
    }

    @Test
    void aSelectTakesOneOfTwoElements() {
        Model.check(
                () -> {
                    Chan<Integer> a = Chan.buffered(1);
                    Chan<Integer> b = Chan.buffered(1);
                    Actor.runAll(() -> select(a.onReceive(), b.onReceive()), () -> {
                        a.send(1);
                        b.send(2);
                    });
                    require(a.size() + b.size() == 1, "the other element stays");
                },
                SELECT_IS_CLAIMED_BLINDLY);
    }

    @Test
    void theDefaultIsNotTakenWhileSomeCaseIsAlwaysReady() {
        Model.check(
                () -> {
                    Chan<Integer> chan = Chan.buffered(1);
                    Context.Cancellable context = Context.background().withCancel();
                    chan.send(1);
                    Actor.runAll(
                            () -> require(select(context.onDone(), chan.onReceive(), otherwise()) != 2, "one is ready"),
                            () -> {
                                context.cancel();
                                var _ = chan.tryReceive();
                            });
                },
                DEFAULT_IS_TAKEN_ON_HINTS);
    }

    @Test
    void aPollSeesAnEndThatAnotherThreadHasSeen() {
        Model.check(
                () -> {
                    Context.Cancellable context = Context.background().withCancel();
                    Actor.runAll(
                            context::cancel,
                            () -> require(
                                    !context.isDone() || select(context.onDone(), otherwise()) == 0, "done is ready"));
                },
                DEFAULT_IS_TAKEN_ON_HINTS);
    }

    @Test
    void selectsThatLockInOppositeOrdersMeetOnOneChannel() {
        Model.check(
                () -> {
                    Chan<Integer> a = Chan.unbuffered();
                    Chan<Integer> b = Chan.unbuffered();
                    Receive<Integer> fromA = a.onReceive();
                    Receive<Integer> fromB = b.onReceive();
                    int[] chosen = new int[2];
                    Actor.runAll(
                            () -> chosen[0] = select(a.onSend(0), b.onSend(1)), () -> chosen[1] = select(fromB, fromA));
                    require((chosen[1] == 0 ? fromB : fromA).value() == chosen[0], "both chose the same channel");
                },
                SELECT_JOINS_WITHOUT_LOCKS);
    }
}
