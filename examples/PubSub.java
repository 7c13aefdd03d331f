// A pub/sub broker: each subscriber has a channel, and its subscription lasts as long as its context.
//
//   bin/gosched run examples/PubSub.java [ORDERS]

import static dev.gosched.Go.*;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.ReceiveChan;
import dev.gosched.sync.ErrGroup;
import dev.gosched.sync.RWMutex;
import java.util.HashSet;
import java.util.Set;

public class PubSub {
    public static void main(String[] args) {
        int orders = args.length > 0 ? Integer.parseInt(args[0]) : 10_000;

        var broker = new Broker<String>();
        try (var readers = new ErrGroup()) {
            try (var open = readers.context().withCancel()) {
                read(broker, readers, open, "billing", "orders", Long.MAX_VALUE);
                read(broker, readers, open, "shipping", "orders", Long.MAX_VALUE);
                read(broker, readers, open, "sampler", "orders", 3);
                read(broker, readers, open, "pager", "alerts", Long.MAX_VALUE);

                for (int i = 1; i <= orders; i++) {
                    broker.publish("orders", "order " + i);
                    if (i % 100 == 0) broker.publish("alerts", "stock is low");
                }
            }
            readers.await();
        }
    }

    static void read(Broker<String> broker, ErrGroup readers, Context open, String name, String topic, long limit) {
        var interested = open.withCancel();
        ReceiveChan<String> messages = broker.subscribe(interested, topic);
        readers.go(name, () -> {
            try (interested) {
                IO.println(name + " got " + messages.stream().limit(limit).count() + " from " + topic);
            }
        });
    }

    static final class Broker<T> {
        private record Subscription<T>(String topic, Chan<T> inbox, Context ctx) {}

        private final RWMutex mutex = new RWMutex();
        private final Set<Subscription<T>> subscriptions = new HashSet<>();

        /** The channel is closed once the context is done. */
        ReceiveChan<T> subscribe(Context ctx, String topic) {
            var subscription = new Subscription<T>(topic, Chan.buffered(16), ctx);
            change(() -> subscriptions.add(subscription));
            ctx.afterDone(() -> {
                change(() -> subscriptions.remove(subscription));
                subscription.inbox().close(); // no publisher can reach it any more
            });
            return subscription.inbox();
        }

        /** Waits for a slow subscriber, but not for one that has left. */
        void publish(String topic, T message) {
            mutex.readLock().lock();
            try {
                for (Subscription<T> each : subscriptions) {
                    if (each.topic().equals(topic))
                        select(each.inbox().onSend(message), each.ctx().onDone());
                }
            } finally {
                mutex.readLock().unlock();
            }
        }

        private void change(Runnable change) {
            mutex.writeLock().lock();
            try {
                change.run();
            } finally {
                mutex.writeLock().unlock();
            }
        }
    }
}
