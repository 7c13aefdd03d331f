package dev.gosched;

import dev.gosched.internal.scope.Uncaught;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * What is behind {@link SendChan#sendAll}. It asks only for what its inbox has room for, so the publisher's threads never
 * wait; the caller of {@code sendAll} does, and makes every call on the subscription.
 */
final class ChannelSubscriber<T> implements Flow.Subscriber<T> {
    private static final int MAX_WINDOW = 128;

    private final Channel<T> inbox;
    private final Channel<Void> subscribed = new Channel<>(0);

    // Guarded by this monitor.
    private Flow.@Nullable Subscription subscription;
    private @Nullable Throwable failure;
    private boolean left;

    private ChannelSubscriber(int window) {
        inbox = new Channel<>(window);
    }

    static <T> void forward(Flow.Publisher<? extends T> publisher, SendChan<T> target) {
        Objects.requireNonNull(publisher, "the publisher is null");
        ChannelSubscriber<T> subscriber = new ChannelSubscriber<>(Math.clamp(target.capacity(), 1, MAX_WINDOW));
        try {
            publisher.subscribe(subscriber);
            subscriber.drainTo(target);
        } catch (RuntimeException | Error stopped) {
            Throwable unthrown = subscriber.leave();
            if (unthrown != null && unthrown != stopped) stopped.addSuppressed(unthrown);
            throw stopped;
        }
        Throwable failure = subscriber.leave();
        if (failure != null) throw GoException.unchecked(failure);
    }

    private void drainTo(SendChan<T> target) {
        subscribed.receiveOrNull();
        Flow.Subscription source = subscription();
        if (source == null) return;
        int batch = Math.ceilDiv(inbox.capacity(), 2);
        source.request(inbox.capacity());
        long sent = 0;
        for (T element : inbox) {
            target.send(element);
            if (++sent % batch == 0) source.request(batch);
        }
    }

    /** Cancels the subscription, which does no harm after its end, and returns the failure to throw. */
    private @Nullable Throwable leave() {
        Throwable unthrown;
        Flow.Subscription source;
        synchronized (this) {
            left = true;
            unthrown = failure;
            source = subscription;
        }
        if (source != null) source.cancel();
        return unthrown;
    }

    private synchronized Flow.@Nullable Subscription subscription() {
        return subscription;
    }

    @Override
    public void onSubscribe(Flow.Subscription offered) {
        Objects.requireNonNull(offered, "the subscription is null");
        boolean wanted;
        synchronized (this) {
            wanted = subscription == null && !left;
            if (wanted) subscription = offered;
        }
        if (wanted) subscribed.tryClose(null);
        else offered.cancel();
    }

    @Override
    public void onNext(T element) {
        if (!inbox.trySend(element)) onError(new IllegalStateException("the publisher sent more than was requested"));
    }

    @Override
    public void onError(Throwable thrown) {
        Objects.requireNonNull(thrown, "the failure is null");
        boolean kept;
        synchronized (this) {
            kept = failure == null && !left;
            if (kept) failure = thrown;
        }
        onComplete();
        if (!kept) Uncaught.report(thrown);
    }

    @Override
    public void onComplete() {
        inbox.tryClose(null);
        subscribed.tryClose(null);
    }
}
