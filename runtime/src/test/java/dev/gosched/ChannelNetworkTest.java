package dev.gosched;

import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.OnProcs;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whole programs made of channels, with known results. */
class ChannelNetworkTest {
    @OnProcs
    void aValueTravelsAlongAChainOfTenThousandGoroutines() {
        Go.run(() -> {
            Chan<Integer> first = Chan.unbuffered();
            Chan<Integer> last = first;
            for (int i = 0; i < 10_000; i++) {
                Chan<Integer> in = last;
                Chan<Integer> out = Chan.unbuffered();
                go(() -> out.send(in.receive() + 1));
                last = out;
            }
            first.send(0);
            assertThat(last.receive()).isEqualTo(10_000);
        });
    }

    @OnProcs
    void aSieveOfGoroutinesFindsThePrimes() {
        var primes = new ArrayList<Integer>();
        Go.run(() -> {
            ReceiveChan<Integer> candidates =
                    stream(out -> IntStream.iterate(2, n -> n + 1).forEach(out::send));
            while (primes.size() < 200) {
                int prime = candidates.receive();
                primes.add(prime);
                ReceiveChan<Integer> in = candidates;
                candidates = stream(out -> {
                    for (int n : in) if (n % prime != 0) out.send(n);
                });
            }
        });
        assertThat(primes).startsWith(2, 3, 5, 7, 11, 13).endsWith(1217, 1223);
    }

    /** Dividing a series by 1 - x sums its coefficients, so 1 / (1 - x)^5 has those of Pascal's fifth diagonal. */
    @OnProcs
    void streamsOfCoefficientsDoPowerSeriesArithmetic() {
        Go.run(() -> {
            ReceiveChan<Integer> series = stream(out -> Stream.generate(() -> 1).forEach(out::send));
            for (int power = 1; power < 5; power++) {
                ReceiveChan<Integer> in = series;
                series = stream(out -> {
                    int sum = 0;
                    for (int coefficient : in) {
                        sum += coefficient;
                        out.send(sum);
                    }
                });
            }
            assertThat(Stream.generate(series::receive).limit(8)).containsExactly(1, 5, 15, 35, 70, 126, 210, 330);
        });
    }

    @OnProcs
    void aPoolOfWorkersRelaysEveryValue() {
        int count = 50_000;
        Go.run(() -> {
            Chan<Integer> jobs = Chan.buffered(69);
            Chan<Integer> results = Chan.buffered(69);
            var workers = new WaitGroup();
            for (int i = 0; i < 23; i++) {
                workers.go(() -> {
                    for (int job : jobs) {
                        if (job % 101 == 0) yieldNow();
                        results.send(job);
                    }
                });
            }
            go(() -> {
                IntStream.range(0, count).forEach(jobs::send);
                jobs.close();
                workers.await();
                results.close();
            });
            assertEachOnce(results, count);
        });
    }

    @OnProcs
    void valuesSplitByASelectAndMergedAgainArriveOnce() {
        int count = 20_000;
        Go.run(() -> {
            var lanes = Stream.generate(Chan::<Integer>unbuffered).limit(4).toList();
            Chan<Integer> merged = Chan.unbuffered();
            var mergers = new WaitGroup();
            for (var lane : lanes) mergers.go(() -> lane.forEach(merged::send));
            go(() -> {
                IntStream.range(0, count)
                        .forEach(i -> select(
                                lanes.stream().map(lane -> lane.onSend(i)).toList()));
                lanes.forEach(Chan::close);
                mergers.await();
                merged.close();
            });
            assertEachOnce(merged, count);
        });
    }

    private static void assertEachOnce(ReceiveChan<Integer> values, int count) {
        var seen = new BitSet();
        int received = 0;
        for (int value : values) {
            seen.set(value);
            received++;
        }
        assertThat(received).isEqualTo(count);
        assertThat(seen.nextClearBit(0)).isEqualTo(count);
    }

    private static ReceiveChan<Integer> stream(Consumer<SendChan<Integer>> producer) {
        Chan<Integer> out = Chan.unbuffered();
        go(() -> producer.accept(out));
        return out;
    }
}
