package dev.gosched.sync;

import dev.gosched.Body;
import dev.gosched.Case;
import dev.gosched.Chan;
import dev.gosched.CheckedConsumer;
import dev.gosched.CheckedFunction;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.GoException;
import dev.gosched.Receive;
import dev.gosched.internal.scope.Wrapper;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Applies a function to many inputs, a limited number at once, and keeps their order. The calls are the tasks of an
 * {@link ErrGroup}, so they inherit scoped values, the first failure stops the rest, and none outlives the method. One more
 * task reads the inputs, which may therefore be a channel.
 *
 * {@snippet :
 * List<Page> pages = Parallel.map(ctx, addresses, 8, address -> fetch(address));
 * }
 */
public final class Parallel {
    private Parallel() {}

    /**
     * The results, in the order of the inputs, as a list that cannot be changed. A slow call holds up no other.
     *
     * @param limit how many calls may run at once
     * @throws GoException around the first failure of the function or the inputs, if that is checked; otherwise as it is
     * @throws CancellationException if the context is done or the caller is interrupted first
     * @throws IllegalArgumentException if the limit is not positive
     */
    public static <T extends @Nullable Object, R extends @Nullable Object> List<R> map(
            Context context, Iterable<T> inputs, int limit, CheckedFunction<? super T, ? extends R, ?> function) {
        List<R> results = new ArrayList<>();
        Parallel.<T, R, RuntimeException>run(context, inputs, limit, Integer.MAX_VALUE, function, results::add);
        return Collections.unmodifiableList(results);
    }

    /**
     * The same for inputs of any length: gives each result to the consumer, in order, on the calling thread. Calls begin at
     * most twice the limit ahead of the result that is next, so memory is bounded. What the consumer throws stops the rest,
     * and is thrown as it is.
     */
    public static <T extends @Nullable Object, R extends @Nullable Object, X extends Throwable> void map(
            Context context,
            Iterable<T> inputs,
            int limit,
            CheckedFunction<? super T, ? extends R, ?> function,
            CheckedConsumer<? super R, X> consumer)
            throws X {
        Objects.requireNonNull(consumer, "the consumer is null");
        Parallel.<T, R, X>run(context, inputs, limit, saturated(2L * limit), function, consumer);
    }

    private static <T extends @Nullable Object, R extends @Nullable Object, X extends Throwable> void run(
            Context context,
            Iterable<T> inputs,
            int limit,
            int ahead,
            CheckedFunction<? super T, ? extends R, ?> function,
            CheckedConsumer<? super R, X> consumer)
            throws X {
        Objects.requireNonNull(inputs, "the inputs are null");
        Objects.requireNonNull(function, "the function is null");
        if (limit <= 0) throw new IllegalArgumentException("the limit must be positive, not " + limit);
        try (ErrGroup group = new ErrGroup(context)) {
            group.setLimit(saturated(limit + 1L)); // one more for the task that reads the inputs
            Chan<Call<T, R>> calls = Chan.buffered(ahead);
            group.go(() -> {
                for (T input : inputs) {
                    Call<T, R> call = new Call<>(function, input);
                    calls.send(group.context(), call);
                    group.go(call);
                }
                calls.close();
            });
            boolean complete = deliver(calls.onReceive(), group.context(), consumer);
            group.await();
            if (!complete) group.context().throwIfDone();
        }
    }

    /** False if the group stopped first. */
    private static <T extends @Nullable Object, R extends @Nullable Object, X extends Throwable> boolean deliver(
            Receive<Call<T, R>> next, Context live, CheckedConsumer<? super R, X> consumer) throws X {
        Case stopped = live.onDone();
        while (Go.select(next, stopped) == 0) {
            if (next.closed()) return true;
            Call<T, R> call = next.value();
            Go.select(call.succeeded.onReceive(), stopped);
            if (live.isDone()) break;
            consumer.accept(call.result());
        }
        return false;
    }

    private static int saturated(long count) {
        return Math.clamp(count, 0, Integer.MAX_VALUE);
    }

    private static final class Call<T extends @Nullable Object, R extends @Nullable Object> implements Body, Wrapper {
        final Chan<Void> succeeded = Chan.unbuffered();
        private final CheckedFunction<? super T, ? extends R, ?> function;
        private final T input;
        private @Nullable R result;

        Call(CheckedFunction<? super T, ? extends R, ?> function, T input) {
            this.function = function;
            this.input = input;
        }

        @Override
        public void run() throws Throwable {
            result = function.apply(input);
            succeeded.close();
        }

        @SuppressWarnings("NullAway") // the result is null only if R allows it
        R result() {
            return result;
        }

        @Override
        public Object wrapped() {
            return function;
        }
    }
}
