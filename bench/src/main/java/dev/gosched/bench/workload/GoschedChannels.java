package dev.gosched.bench.workload;

import static dev.gosched.Go.after;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.bench.workload.GoschedTasks.waitGroup;
import static dev.gosched.bench.workload.Payload.BRANCHES;
import static dev.gosched.bench.workload.Payload.element;
import static dev.gosched.bench.workload.Payload.sumOfElements;
import static dev.gosched.bench.workload.Scheduler.GOSCHED;

import dev.gosched.Case;
import dev.gosched.Chan;
import dev.gosched.Receive;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** gosched: channels and select. */
public final class GoschedChannels {
    public void skynet(Run run) throws Exception {
        int leaves = Payload.leaves(run.n());
        int capacity = run.get("capacity");
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Long> root = Chan.buffered(capacity);
            go(() -> skynetNode(root, 0, leaves, capacity));
            long sum = root.receive();
            run.stop(Payload.nodes(leaves));
            run.check(Payload.sumBelow(leaves), sum);
        });
    }

    private static void skynetNode(Chan<Long> parent, long first, int leaves, int capacity) {
        if (leaves == 1) {
            parent.send(first);
            return;
        }
        Chan<Long> children = Chan.buffered(capacity);
        int each = leaves / BRANCHES;
        for (int i = 0; i < BRANCHES; i++) {
            long childFirst = first + (long) i * each;
            go(() -> skynetNode(children, childFirst, each, capacity));
        }
        long sum = 0;
        for (int i = 0; i < BRANCHES; i++) {
            sum += children.receive();
        }
        parent.send(sum);
    }

    public void pingpong(Run run) throws Exception {
        int rounds = run.share(2);
        Chan<Integer> ping = Chan.unbuffered();
        Chan<Integer> pong = Chan.unbuffered();
        GOSCHED.main(run, () -> {
            run.start();
            go(() -> {
                for (int i = 0; i < rounds; i++) {
                    pong.send(ping.receive());
                }
            });
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                ping.send(element(i));
                sum += pong.receive();
            }
            run.stop(2L * rounds);
            run.check(sumOfElements(rounds), sum);
        });
    }

    public void deep(Run run) throws Exception {
        int rounds = run.share(2);
        int depth = run.get("depth");
        Chan<Integer> ping = Chan.unbuffered();
        Chan<Integer> pong = Chan.unbuffered();
        GOSCHED.main(run, () -> {
            run.start();
            go(() -> {
                for (int i = 0; i < rounds; i++) {
                    pong.send(receiveBelow(depth, ping) - depth);
                }
            });
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                ping.send(element(i));
                sum += receiveBelow(depth, pong) - depth;
            }
            run.stop(2L * rounds);
            run.check(sumOfElements(rounds), sum);
        });
    }

    private static int receiveBelow(int depth, Chan<Integer> chan) {
        return depth == 0 ? chan.receive() : receiveBelow(depth - 1, chan) + 1;
    }

    public void stream(Run run) throws Exception {
        int pairs = run.get("pairs");
        int each = run.share(pairs);
        Chan<Integer> chan = Chan.buffered(run.get("capacity"));
        var total = new AtomicLong();
        GOSCHED.main(run, () -> {
            run.start();
            var done = waitGroup(pairs);
            for (int i = 0; i < pairs; i++) {
                go(() -> {
                    total.addAndGet(consume(chan, each));
                    done.done();
                });
            }
            for (int i = 1; i < pairs; i++) {
                go(() -> produce(chan, each));
            }
            produce(chan, each);
            done.await();
            run.stop((long) pairs * each);
        });
        run.check(pairs * sumOfElements(each), total.get());
    }

    public void ring(Run run) throws Exception {
        int tasks = run.get("tasks");
        int laps = run.share(tasks);
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Integer> first = Chan.unbuffered();
            Chan<Integer> last = first;
            for (int i = 1; i < tasks; i++) {
                Chan<Integer> in = last;
                Chan<Integer> out = Chan.unbuffered();
                go(() -> {
                    for (int lap = 0; lap < laps; lap++) {
                        out.send(element(in.receive() + 1));
                    }
                });
                last = out;
            }
            long sum = 0;
            for (int lap = 0; lap < laps; lap++) {
                first.send(1);
                sum += last.receive();
            }
            run.stop((long) tasks * laps);
            run.check((long) laps * element(tasks), sum);
        });
    }

    public void selecting(Run run) throws Exception {
        int channels = run.get("channels");
        int each = run.share(channels);
        GOSCHED.main(run, () -> {
            run.start();
            List<Receive<Integer>> receives = Stream.generate(
                            () -> producer(each).onReceive())
                    .limit(channels)
                    .toList();
            Case[] cases = receives.toArray(Case[]::new);
            long sum = 0;
            for (int i = 0; i < channels * each; i++) {
                sum += receives.get(select(cases)).value();
            }
            run.stop((long) channels * each);
            run.check(channels * sumOfElements(each), sum);
        });
    }

    public void selectWithTimeout(Run run) throws Exception {
        int count = run.n();
        Duration timeout = Duration.ofSeconds(10);
        GOSCHED.main(run, () -> {
            run.start();
            Receive<Integer> next = producer(count).onReceive();
            long sum = 0;
            for (int i = 0; i < count; i++) {
                if (select(next, after(timeout).onReceive()) == 0) {
                    sum += next.value();
                }
            }
            run.stop(count);
            run.check(sumOfElements(count), sum);
        });
    }

    private static Chan<Integer> producer(int count) {
        Chan<Integer> chan = Chan.unbuffered();
        go(() -> produce(chan, count));
        return chan;
    }

    private static void produce(Chan<Integer> chan, int count) {
        for (int i = 0; i < count; i++) {
            chan.send(element(i));
        }
    }

    private static long consume(Chan<Integer> chan, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += chan.receive();
        }
        return sum;
    }
}
