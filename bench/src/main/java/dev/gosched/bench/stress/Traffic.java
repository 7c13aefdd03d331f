package dev.gosched.bench.stress;

import static dev.gosched.Go.after;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;

import dev.gosched.Chan;
import dev.gosched.Receive;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Random elements sent and received in every way, under interrupts and timeouts. Each must arrive exactly once. */
final class Traffic {
    private static final int PRODUCERS = 6;
    private static final int CONSUMERS = 6;
    private static final int MAX_TIMEOUT_NANOS = 300_000;

    private final Round round;
    private final List<Chan<Long>> channels = List.of(Chan.unbuffered(), Chan.buffered(1), Chan.buffered(256));
    private final AtomicInteger producing = new AtomicInteger(PRODUCERS);
    private final Tally sent = new Tally();
    private final Tally received = new Tally();

    private final class Tally {
        final LongAdder count = new LongAdder();
        final LongAdder sum = new LongAdder();

        void add(long element) {
            count.increment();
            sum.add(element);
            round.operations.increment();
        }
    }

    Traffic(Round round) {
        this.round = round;
    }

    void add() {
        round.go("producer", PRODUCERS, random -> interruptibly(this::produce, random));
        round.go("consumer", CONSUMERS, random -> interruptibly(this::consume, random));
        // Plain operations must end even when every other consumer waits on another channel.
        for (int i = 0; i < channels.size(); i++) {
            Chan<Long> channel = channels.get(i);
            round.go("reader of channel " + i, 1, _ -> channel.forEach(received::add));
        }
        round.balance("elements", sent.count::sum, received.count::sum);
        round.balance("the sum of the elements", sent.sum::sum, received.sum::sum);
    }

    private void produce(SplittableRandom random) {
        while (!round.isOver) {
            long element = random.nextLong();
            if (offer(element, random)) sent.add(element);
            Round.mayYield(random);
        }
        if (producing.decrementAndGet() == 0) channels.forEach(Chan::close);
    }

    private boolean offer(long element, SplittableRandom random) {
        Chan<Long> one = any(random);
        return switch (random.nextInt(8)) {
            case 0 -> select(one.onSend(element), timeout(random)) == 0;
            case 1 -> select(one.onSend(element), otherwise()) == 0;
            case 2 -> one.trySend(element);
            case 3, 4 -> select(one.onSend(element), any(random).onSend(element)) >= 0;
            default -> {
                one.send(element);
                yield true;
            }
        };
    }

    private void consume(SplittableRandom random) {
        while (true) {
            List<Receive<Long>> cases =
                    List.of(any(random).onReceive(), any(random).onReceive());
            int chosen = random.nextInt(4) == 0 ? select(cases.get(0), cases.get(1), timeout(random)) : select(cases);
            if (chosen == cases.size()) continue;
            if (cases.get(chosen).closed()) return;
            received.add(cases.get(chosen).value());
            Round.mayYield(random);
        }
    }

    /** Starts the work again after each interrupt. */
    private void interruptibly(Round.Work work, SplittableRandom random) throws Exception {
        synchronized (round.interruptible) {
            round.interruptible.add(Thread.currentThread());
        }
        try {
            while (true) {
                try {
                    work.run(random);
                    return;
                } catch (CancellationException e) {
                    if (!Thread.interrupted()) throw new AssertionError("the interrupt status was lost", e);
                }
            }
        } finally {
            synchronized (round.interruptible) {
                round.interruptible.remove(Thread.currentThread());
            }
        }
    }

    private Chan<Long> any(SplittableRandom random) {
        return channels.get(random.nextInt(channels.size()));
    }

    private static Receive<?> timeout(SplittableRandom random) {
        return after(Duration.ofNanos(random.nextInt(MAX_TIMEOUT_NANOS))).onReceive();
    }
}
