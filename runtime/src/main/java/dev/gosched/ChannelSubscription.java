package dev.gosched;

import dev.gosched.internal.Assembly;
import dev.gosched.internal.scope.Scope;
import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A subscription to {@link ReceiveChan#toPublisher}: a goroutine that receives only while there is demand. */
final class ChannelSubscription<T> implements Flow.Subscription {
    private final AtomicLong demand = new AtomicLong();
    private final Channel<Boolean> changed = new Channel<>(1);
    private volatile boolean cancelled;
    private volatile @Nullable IllegalArgumentException misuse;

    private ChannelSubscription() {}

    static <T> void start(ReceiveChan<T> source, Flow.Subscriber<? super T> subscriber) {
        Objects.requireNonNull(subscriber, "the subscriber is null");
        Body delivery = () -> new ChannelSubscription<T>().deliver(source.onReceive(), subscriber);
        Assembly.current().spawn(new BodyGoroutine(Scope.ROOT, Propagation.around(delivery)));
    }

    @Override
    public void request(long count) {
        if (count <= 0) misuse = new IllegalArgumentException("a request must be positive, not " + count);
        else if (demand.getAndAccumulate(count, ChannelSubscription::saturatedSum) > 0) return;
        changed.trySend(true);
    }

    @Override
    public void cancel() {
        cancelled = true;
        changed.trySend(true);
    }

    /** An element that was taken is delivered even if a cancel came meanwhile, as the protocol allows. */
    private void deliver(Receive<T> next, Flow.Subscriber<? super T> subscriber) {
        Case change = changed.onReceive();
        subscriber.onSubscribe(this);
        while (!cancelled && misuse == null && !next.closed()) {
            try {
                if (!Select.before(next.when(demand.get() > 0), change) || next.closed()) continue;
            } catch (ChannelFailedException broken) {
                if (!cancelled) subscriber.onError(broken.getCause());
                return;
            }
            demand.decrementAndGet();
            subscriber.onNext(next.value());
        }
        if (cancelled) return;
        if (misuse != null) subscriber.onError(misuse);
        else subscriber.onComplete();
    }

    private static long saturatedSum(long a, long b) {
        return a + b < 0 ? Long.MAX_VALUE : a + b;
    }
}
