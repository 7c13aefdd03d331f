package dev.gosched;

import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.testing.ThreadKind;
import dev.gosched.testing.ThreadKind.Started;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.opentest4j.AssertionFailedError;

/** Random programs, in which each step starts a goroutine or interrupts one, must do what a sequential model does. */
class ChannelModelTest {
    private static final int CHANNELS = 3;

    record Arm(int channel, boolean sends) {}

    sealed interface Step {}

    /** One arm is carried out without a select if {@code plain}. */
    record Exchange(List<Arm> arms, boolean blocks, boolean plain) implements Step {}

    record Close(int channel) implements Step {}

    record Interrupt(int victim) implements Step {}

    /** The value is null if the channel was closed. */
    record Outcome(Arm arm, Integer value) {
        static final Outcome DEFAULT = new Outcome(null, -1);
    }

    /** An exchange that has started, and the value that it sends on whichever arm. */
    record Party(List<Arm> arms, int value, Started<Outcome> real) {}

    @Property(seed = "20250916", tries = 300, shrinking = ShrinkingMode.OFF)
    void channelsAndSelectBehaveLikeTheModel(
            @ForAll("procs") int procs,
            @ForAll("capacities") List<Integer> capacities,
            @ForAll("programs") List<Step> program) {
        int before = Go.setMaxProcs(procs);
        try {
            run(program, capacities, _ -> {});
        } finally {
            Go.setMaxProcs(before);
        }
    }

    @Example
    void theModelCatchesAChannelThatReordersItsBuffer() {
        Consumer<Chan<Integer>> reorder = chan -> {
            var real = (Channel<Integer>) chan;
            if (real.size() == 2 && real.senders.isEmpty() && !real.closed) real.send(real.receive());
        };
        assertThatThrownBy(() -> programs().generator(1000).stream(new Random(20250916))
                        .limit(300)
                        .forEach(program -> run(program.value(), List.of(2, 2, 2), reorder)))
                .isInstanceOf(AssertionFailedError.class);
    }

    private static void run(List<Step> program, List<Integer> capacities, Consumer<Chan<Integer>> tamper) {
        var world = new World(capacities);
        try {
            for (Step step : program) {
                switch (step) {
                    case Exchange exchange -> world.exchange(exchange);
                    case Close(int channel) -> world.close(channel);
                    case Interrupt(int victim) -> world.interrupt(victim);
                }
                world.checkSizes();
                world.chans.forEach(tamper);
            }
            while (!world.waiting.isEmpty()) world.interrupt(0);
        } finally {
            world.waiting.forEach(party -> party.real.thread().interrupt());
        }
    }

    @Provide
    Arbitrary<Integer> procs() {
        return Arbitraries.of(1, 2, 8);
    }

    @Provide
    Arbitrary<List<Integer>> capacities() {
        return Arbitraries.of(0, 0, 1, 2).list().ofSize(CHANNELS);
    }

    @Provide
    Arbitrary<List<Step>> programs() {
        Arbitrary<Integer> channel =
                Arbitraries.of(IntStream.range(0, CHANNELS).boxed().toList());
        Arbitrary<Boolean> coin = Arbitraries.of(true, false);
        Arbitrary<Arm> arm = Combinators.combine(channel, coin).as(Arm::new);
        Arbitrary<Boolean> blocks = Arbitraries.of(true, true, false);
        Arbitrary<Step> plain =
                Combinators.combine(arm, blocks).as((one, waits) -> new Exchange(List.of(one), waits, true));
        Arbitrary<Step> select = Combinators.combine(arm.list().ofMaxSize(4), blocks)
                .as((arms, waits) -> new Exchange(arms, waits, false));
        Arbitrary<Step> close = channel.map(Close::new);
        Arbitrary<Step> interrupt = Arbitraries.integers().between(0, 5).map(Interrupt::new);
        return Arbitraries.of(IntStream.range(0, 20).boxed().toList())
                .flatMap(roll -> roll < 10 ? plain : roll < 17 ? select : roll < 19 ? interrupt : close)
                .list()
                .ofMinSize(5)
                .ofMaxSize(30);
    }

    /** The real channels beside the model. Where a select may choose, the model checks the choice and follows it. */
    private static final class World {
        final List<Party> waiting = new ArrayList<>();
        private final List<Chan<Integer>> chans;
        private final List<Queue<Integer>> buffers =
                Stream.<Queue<Integer>>generate(ArrayDeque::new).limit(CHANNELS).toList();
        private final List<Integer> capacities;
        private final BitSet closed = new BitSet();
        private int lastValue;

        World(List<Integer> capacities) {
            this.capacities = capacities;
            this.chans = capacities.stream().map(Chan::<Integer>buffered).toList();
        }

        void exchange(Exchange step) {
            int value = ++lastValue;
            var real = ThreadKind.GOROUTINE.call(() -> step.plain ? callPlainly(step, value) : callSelect(step, value));
            List<Arm> ready = step.arms.stream().filter(this::isReady).toList();
            if (!ready.isEmpty()) {
                Outcome outcome = real.join();
                assertThat(outcome.arm).isIn(ready);
                int channel = outcome.arm.channel;
                assertThat(outcome.value).isEqualTo(outcome.arm.sends ? send(channel, value) : receive(channel));
            } else if (step.blocks) {
                waiting.add(new Party(step.arms, value, real.parked()));
            } else {
                assertThat(real.join()).isEqualTo(Outcome.DEFAULT);
            }
        }

        void close(int channel) {
            if (closed.get(channel)) {
                assertThatThrownBy(chans.get(channel)::close).isInstanceOf(ChannelClosedException.class);
                return;
            }
            closed.set(channel);
            chans.get(channel).close();
            for (Party party : List.copyOf(waiting)) {
                List<Arm> ended = party.arms.stream()
                        .filter(arm -> arm.channel == channel)
                        .toList();
                if (ended.isEmpty()) continue;
                waiting.remove(party);
                Outcome outcome = party.real.join();
                assertThat(outcome.value).isNull();
                // The exception of a failed send does not say which arm it was.
                if (outcome.arm.sends) assertThat(ended).anyMatch(Arm::sends);
                else assertThat(outcome.arm).isIn(ended);
            }
        }

        void interrupt(int victim) {
            if (waiting.isEmpty()) return;
            Started<Outcome> real = waiting.remove(victim % waiting.size()).real;
            real.thread().interrupt();
            assertThatThrownBy(real::join).isInstanceOf(CancellationException.class);
        }

        void checkSizes() {
            assertThat(chans.stream().map(Chan::size).toList())
                    .isEqualTo(buffers.stream().map(Queue::size).toList());
            assertThat(waiting).noneMatch(party -> party.real.isDone());
        }

        private boolean isReady(Arm arm) {
            int size = buffers.get(arm.channel).size();
            return closed.get(arm.channel)
                    || oldestWaiting(new Arm(arm.channel, !arm.sends)) != null
                    || (arm.sends ? size < capacities.get(arm.channel) : size > 0);
        }

        private Integer send(int channel, int value) {
            if (closed.get(channel)) return null;
            var partner = new Arm(channel, false);
            Party receiver = oldestWaiting(partner);
            if (receiver == null) buffers.get(channel).add(value);
            else wake(receiver, new Outcome(partner, value));
            return value;
        }

        private Integer receive(int channel) {
            var partner = new Arm(channel, true);
            Party sender = oldestWaiting(partner);
            if (sender != null) {
                buffers.get(channel).add(sender.value);
                wake(sender, new Outcome(partner, sender.value));
            }
            return buffers.get(channel).poll();
        }

        private Party oldestWaiting(Arm arm) {
            return waiting.stream()
                    .filter(party -> party.arms.contains(arm))
                    .findFirst()
                    .orElse(null);
        }

        private void wake(Party party, Outcome expected) {
            waiting.remove(party);
            assertThat(party.real.join()).isEqualTo(expected);
        }

        private Outcome callPlainly(Exchange step, int value) {
            Arm arm = step.arms.getFirst();
            Chan<Integer> chan = chans.get(arm.channel);
            try {
                if (arm.sends) {
                    if (step.blocks) chan.send(value);
                    return step.blocks || chan.trySend(value) ? new Outcome(arm, value) : Outcome.DEFAULT;
                }
                Integer received = step.blocks ? chan.receive() : chan.tryReceive();
                return received != null ? new Outcome(arm, received) : Outcome.DEFAULT;
            } catch (ChannelClosedException e) {
                return new Outcome(arm, null);
            }
        }

        private Outcome callSelect(Exchange step, int value) {
            var cases = new ArrayList<Case>();
            for (Arm arm : step.arms) {
                cases.add(
                        arm.sends
                                ? chans.get(arm.channel).onSend(value)
                                : chans.get(arm.channel).onReceive());
            }
            cases.add(otherwise().when(!step.blocks));
            try {
                int chosen = select(cases);
                if (chosen == step.arms.size()) return Outcome.DEFAULT;
                Arm arm = step.arms.get(chosen);
                if (!(cases.get(chosen) instanceof Receive<?> receive)) return new Outcome(arm, value);
                return new Outcome(arm, receive.closed() ? null : (Integer) receive.value());
            } catch (ChannelClosedException e) {
                return new Outcome(
                        step.arms.stream()
                                .filter(this::sendsOnClosed)
                                .findFirst()
                                .orElseThrow(),
                        null);
            }
        }

        private boolean sendsOnClosed(Arm arm) {
            return arm.sends && closed.get(arm.channel);
        }
    }
}
