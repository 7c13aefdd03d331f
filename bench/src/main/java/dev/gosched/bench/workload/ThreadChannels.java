package dev.gosched.bench.workload;

import static dev.gosched.bench.workload.Payload.BRANCHES;
import static dev.gosched.bench.workload.Payload.element;
import static dev.gosched.bench.workload.Payload.sumOfElements;
import static dev.gosched.bench.workload.Scheduler.JDK;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Channel workloads on JDK virtual threads, for the JDK's queues and for Jox. A fork uses one
 * subclass, so the three abstract calls are inlined. A marker ends a stream, as queues cannot close.
 *
 * @param <C> the channel type
 */
public abstract class ThreadChannels<C> {
    private static final Object END = new Object();

    private record Subscription<C>(int topic, C inbox) {}

    abstract C chan(int capacity);

    abstract void send(C chan, Object value) throws InterruptedException;

    abstract Object receive(C chan) throws InterruptedException;

    public void skynet(Run run) throws Exception {
        int leaves = Payload.leaves(run.n());
        int capacity = run.get("capacity");
        JDK.main(run, () -> {
            run.start();
            C root = chan(capacity);
            JDK.start(() -> skynetNode(root, 0, leaves, capacity));
            long sum = (Long) receive(root);
            run.stop(Payload.nodes(leaves));
            run.check(Payload.sumBelow(leaves), sum);
        });
    }

    private void skynetNode(C parent, long first, int leaves, int capacity) throws InterruptedException {
        if (leaves == 1) {
            send(parent, first);
            return;
        }
        C children = chan(capacity);
        int each = leaves / BRANCHES;
        for (int i = 0; i < BRANCHES; i++) {
            long childFirst = first + (long) i * each;
            JDK.start(() -> skynetNode(children, childFirst, each, capacity));
        }
        long sum = 0;
        for (int i = 0; i < BRANCHES; i++) {
            sum += (Long) receive(children);
        }
        send(parent, sum);
    }

    public void pingpong(Run run) throws Exception {
        int rounds = run.share(2);
        C ping = chan(0);
        C pong = chan(0);
        JDK.main(run, () -> {
            run.start();
            JDK.start(() -> {
                for (int i = 0; i < rounds; i++) {
                    send(pong, receive(ping));
                }
            });
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                send(ping, element(i));
                sum += (Integer) receive(pong);
            }
            run.stop(2L * rounds);
            run.check(sumOfElements(rounds), sum);
        });
    }

    public void deep(Run run) throws Exception {
        int rounds = run.share(2);
        int depth = run.get("depth");
        C ping = chan(0);
        C pong = chan(0);
        JDK.main(run, () -> {
            run.start();
            JDK.start(() -> {
                for (int i = 0; i < rounds; i++) {
                    send(pong, receiveBelow(depth, ping) - depth);
                }
            });
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                send(ping, element(i));
                sum += receiveBelow(depth, pong) - depth;
            }
            run.stop(2L * rounds);
            run.check(sumOfElements(rounds), sum);
        });
    }

    private int receiveBelow(int depth, C chan) throws InterruptedException {
        return depth == 0 ? (Integer) receive(chan) : receiveBelow(depth - 1, chan) + 1;
    }

    public void stream(Run run) throws Exception {
        int pairs = run.get("pairs");
        int each = run.share(pairs);
        C chan = chan(run.get("capacity"));
        var total = new AtomicLong();
        JDK.main(run, () -> {
            run.start();
            var done = new CountDownLatch(pairs);
            for (int i = 0; i < pairs; i++) {
                JDK.start(() -> {
                    total.addAndGet(consume(chan, each));
                    done.countDown();
                });
            }
            for (int i = 1; i < pairs; i++) {
                JDK.start(() -> produce(chan, each));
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
        JDK.main(run, () -> {
            run.start();
            C first = chan(0);
            C last = first;
            for (int i = 1; i < tasks; i++) {
                C in = last;
                C out = chan(0);
                JDK.start(() -> {
                    for (int lap = 0; lap < laps; lap++) {
                        send(out, element((Integer) receive(in) + 1));
                    }
                });
                last = out;
            }
            long sum = 0;
            for (int lap = 0; lap < laps; lap++) {
                send(first, 1);
                sum += (Integer) receive(last);
            }
            run.stop((long) tasks * laps);
            run.check((long) laps * element(tasks), sum);
        });
    }

    public void logs(Run run) throws Exception {
        int count = run.n();
        var log = new AccessLog();
        JDK.main(run, () -> {
            run.start();
            C lines = chan(AccessLog.BUFFER);
            C entries = chan(AccessLog.BUFFER);
            JDK.start(() -> {
                for (int i = 0; i < count; i++) {
                    send(lines, AccessLog.line(i));
                }
                send(lines, END);
            });
            for (int i = 0; i < AccessLog.PARSERS; i++) {
                JDK.start(() -> {
                    while (receive(lines) instanceof String line) {
                        send(entries, AccessLog.parse(line));
                    }
                    send(lines, END);
                    send(entries, END);
                });
            }
            for (int i = 0; i < AccessLog.PARSERS; i++) {
                while (receive(entries) instanceof AccessLog.Entry entry) {
                    log.add(entry);
                }
            }
            run.stop(count);
        });
        log.check(run);
    }

    /** One mailbox takes subscriptions and messages alike, which needs no select. */
    public void broker(Run run) throws Exception {
        int each = run.share(Message.PUBLISHERS);
        JDK.main(run, () -> {
            run.start();
            C mailbox = chan(Message.BUFFER);
            JDK.start(() -> route(mailbox));
            var delivered = new AtomicLong();
            var subscribers = new CountDownLatch(Message.SUBSCRIBERS);
            for (int i = 0; i < Message.SUBSCRIBERS; i++) {
                C inbox = chan(Message.BUFFER);
                send(mailbox, new Subscription<>(i % Message.TOPICS, inbox));
                JDK.start(() -> {
                    long sum = 0;
                    while (receive(inbox) instanceof Message message) {
                        sum += message.value();
                    }
                    delivered.addAndGet(sum);
                    subscribers.countDown();
                });
            }
            var publishers = new CountDownLatch(Message.PUBLISHERS);
            for (int p = 0; p < Message.PUBLISHERS; p++) {
                JDK.start(() -> {
                    for (int i = 0; i < each; i++) {
                        send(mailbox, Message.numbered(i));
                    }
                    publishers.countDown();
                });
            }
            publishers.await();
            send(mailbox, END);
            subscribers.await();
            Message.finish(run, delivered.get());
        });
    }

    @SuppressWarnings("unchecked") // Every subscription comes from broker, with a C.
    private void route(C mailbox) throws InterruptedException {
        List<ArrayList<C>> topics =
                Stream.generate(ArrayList<C>::new).limit(Message.TOPICS).toList();
        while (true) {
            switch (receive(mailbox)) {
                case Message message -> sendToAll(topics.get(message.topic()), message);
                case Subscription<?>(int topic, Object inbox) ->
                    topics.get(topic).add((C) inbox);
                default -> {
                    sendToAll(topics.stream().flatMap(List::stream).toList(), END);
                    return;
                }
            }
        }
    }

    private void sendToAll(List<C> chans, Object value) throws InterruptedException {
        for (C chan : chans) {
            send(chan, value);
        }
    }

    final void produce(C chan, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            send(chan, element(i));
        }
    }

    private long consume(C chan, int count) throws InterruptedException {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (Integer) receive(chan);
        }
        return sum;
    }
}
