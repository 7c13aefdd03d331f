package dev.gosched.bench.workload;

import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.bench.workload.Scheduler.GOSCHED;

import dev.gosched.Chan;
import dev.gosched.sync.WaitGroup;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** gosched: common channel idioms with no work in them, line for line as in shapes.go. */
public final class GoschedShapes {
    private static final int LEAVES = 16;
    private static final int LISTENERS = 8;
    private static final int LISTENER_BUFFER = 4;
    private static final int PERMITS = 16;

    /** A chain that grows by one filter for each prime below the size. */
    public void sieve(Run run) throws Exception {
        int limit = run.n();
        long expected = IntStream.range(0, limit)
                .filter(i -> BigInteger.valueOf(i).isProbablePrime(20))
                .count();
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Integer> numbers = Chan.unbuffered();
            go(() -> count(2, limit, 1, numbers));
            var primes = new AtomicLong();
            var filters = new WaitGroup();
            filters.go(() -> filter(numbers, primes, filters));
            filters.await();
            run.stop(limit);
            run.check(expected, primes.get());
        });
    }

    private static void filter(Chan<Integer> in, AtomicLong primes, WaitGroup filters) {
        Chan<Integer> out = Chan.unbuffered();
        int prime = 0;
        for (int number : in) {
            if (prime == 0) {
                prime = number;
                primes.incrementAndGet();
                filters.go(() -> filter(out, primes, filters));
            } else if (number % prime != 0) {
                out.send(number);
            }
        }
        out.close();
    }

    /** A binary tree of goroutines, each of which forwards what its two children send. */
    public void fanIn(Run run) throws Exception {
        int size = run.n();
        GOSCHED.main(run, () -> {
            run.start();
            long sum = sum(merged(0, LEAVES, size));
            run.stop(size);
            run.check(size * (size - 1L) / 2, sum);
        });
    }

    private static Chan<Integer> merged(int firstLeaf, int leaves, int size) {
        Chan<Integer> out = Chan.unbuffered();
        if (leaves == 1) {
            go(() -> count(firstLeaf, size, LEAVES, out));
            return out;
        }
        Chan<Integer> left = merged(firstLeaf, leaves / 2, size);
        Chan<Integer> right = merged(firstLeaf + leaves / 2, leaves / 2, size);
        go(() -> {
            var fromLeft = left.onReceive();
            var fromRight = right.onReceive();
            while (true) {
                var chosen = select(fromLeft, fromRight) == 0 ? fromLeft : fromRight;
                if (chosen.closed()) {
                    break;
                }
                out.send(chosen.value());
            }
            left.forEach(out::send);
            right.forEach(out::send);
            out.close();
        });
        return out;
    }

    public void broadcast(Run run) throws Exception {
        int size = run.share(LISTENERS);
        GOSCHED.main(run, () -> {
            run.start();
            var inboxes = new ArrayList<Chan<Integer>>();
            var total = new AtomicLong();
            var listeners = new WaitGroup();
            for (int i = 0; i < LISTENERS; i++) {
                Chan<Integer> inbox = Chan.buffered(LISTENER_BUFFER);
                inboxes.add(inbox);
                listeners.go(() -> total.addAndGet(sum(inbox)));
            }
            for (int i = 0; i < size; i++) {
                for (Chan<Integer> inbox : inboxes) {
                    inbox.send(i);
                }
            }
            inboxes.forEach(Chan::close);
            listeners.await();
            run.stop((long) size * LISTENERS);
            run.check(LISTENERS * (size * (size - 1L) / 2), total.get());
        });
    }

    /** A buffered channel bounds how many goroutines exist at once. */
    public void limiter(Run run) throws Exception {
        int size = run.n();
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Boolean> permits = Chan.buffered(PERMITS);
            var ran = new AtomicLong();
            for (int i = 0; i < size; i++) {
                permits.send(true);
                go(() -> {
                    ran.incrementAndGet();
                    permits.receive();
                });
            }
            for (int i = 0; i < PERMITS; i++) {
                permits.send(true);
            }
            run.stop(size);
            run.check(size, ran.get());
        });
    }

    private static void count(int from, int to, int step, Chan<Integer> out) {
        for (int i = from; i < to; i += step) {
            out.send(i);
        }
        out.close();
    }

    private static long sum(Chan<Integer> numbers) {
        long sum = 0;
        for (int number : numbers) {
            sum += number;
        }
        return sum;
    }
}
