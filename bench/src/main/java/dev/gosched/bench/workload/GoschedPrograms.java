package dev.gosched.bench.workload;

import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.bench.workload.Scheduler.GOSCHED;

import dev.gosched.Chan;
import dev.gosched.sync.WaitGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** gosched: three whole programs, line for line as in programs.go. */
public final class GoschedPrograms {
    private record Subscription(int topic, Chan<Message> inbox) {}

    public void logs(Run run) throws Exception {
        int count = run.n();
        var log = new AccessLog();
        GOSCHED.main(run, () -> {
            run.start();
            Chan<String> lines = Chan.buffered(AccessLog.BUFFER);
            Chan<AccessLog.Entry> entries = Chan.buffered(AccessLog.BUFFER);
            go(() -> {
                for (int i = 0; i < count; i++) {
                    lines.send(AccessLog.line(i));
                }
                lines.close();
            });
            var parsers = new WaitGroup();
            for (int i = 0; i < AccessLog.PARSERS; i++) {
                parsers.go(() -> {
                    for (String line : lines) {
                        entries.send(AccessLog.parse(line));
                    }
                });
            }
            go(() -> {
                parsers.await();
                entries.close();
            });
            for (AccessLog.Entry entry : entries) {
                log.add(entry);
            }
            run.stop(count);
        });
        log.check(run);
    }

    public void broker(Run run) throws Exception {
        int each = run.share(Message.PUBLISHERS);
        GOSCHED.main(run, () -> {
            run.start();
            Chan<Subscription> subscriptions = Chan.unbuffered();
            Chan<Message> published = Chan.buffered(Message.BUFFER);
            go(() -> route(subscriptions, published));
            var delivered = new AtomicLong();
            var subscribers = new WaitGroup();
            for (int i = 0; i < Message.SUBSCRIBERS; i++) {
                Chan<Message> inbox = Chan.buffered(Message.BUFFER);
                subscriptions.send(new Subscription(i % Message.TOPICS, inbox));
                subscribers.go(() -> {
                    long sum = 0;
                    for (Message message : inbox) {
                        sum += message.value();
                    }
                    delivered.addAndGet(sum);
                });
            }
            var publishers = new WaitGroup();
            for (int p = 0; p < Message.PUBLISHERS; p++) {
                publishers.go(() -> {
                    for (int i = 0; i < each; i++) {
                        published.send(Message.numbered(i));
                    }
                });
            }
            publishers.await();
            published.close();
            subscribers.await();
            Message.finish(run, delivered.get());
        });
    }

    private static void route(Chan<Subscription> subscriptions, Chan<Message> published) {
        List<ArrayList<Chan<Message>>> topics = Stream.generate(ArrayList<Chan<Message>>::new)
                .limit(Message.TOPICS)
                .toList();
        var subscription = subscriptions.onReceive();
        var message = published.onReceive();
        while (true) {
            if (select(subscription, message) == 0) {
                topics.get(subscription.value().topic())
                        .add(subscription.value().inbox());
            } else if (message.closed()) {
                topics.forEach(inboxes -> inboxes.forEach(Chan::close));
                return;
            } else {
                for (Chan<Message> inbox : topics.get(message.value().topic())) {
                    inbox.send(message.value());
                }
            }
        }
    }

    public void sort(Run run) throws Exception {
        var data = new MergeSort(run.n());
        GOSCHED.main(run, () -> {
            run.start();
            sortRange(data, 0, run.n());
            run.stop(run.n());
        });
        data.check(run);
    }

    private static void sortRange(MergeSort data, int from, int to) {
        if (to - from <= MergeSort.GRAIN) {
            data.sort(from, to);
            return;
        }
        int middle = (from + to) >>> 1;
        var left = new WaitGroup();
        left.go(() -> sortRange(data, from, middle));
        sortRange(data, middle, to);
        left.await();
        data.merge(from, middle, to);
    }
}
