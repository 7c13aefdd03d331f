package dev.gosched.sync;

import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoolTest {
    private final Pool<String> pool = new Pool<>(() -> "new");

    @OnProcs(1)
    void aGoroutineGetsItsPrivateItemThenTheNewestThenANewOne() {
        Go.run(() -> Await.until("a round passes with no collection in it", () -> {
            var fresh = new Pool<String>(() -> "new");
            Stream.of("a", null, "b", "c").forEach(fresh::put);
            return Stream.generate(fresh::get).limit(4).toList().equals(List.of("a", "c", "b", "new"));
        }));
    }

    @ParameterizedTest
    @EnumSource
    void itemsPassToOtherThreads(ThreadKind kind) {
        kind.start(() -> List.of("private", "shared").forEach(pool::put)).join();

        assertThat(pool.get()).isIn("private", "shared");
    }

    @ParameterizedTest
    @EnumSource
    void unusedItemsGoWithTheCollections(ThreadKind kind) {
        var objects = new Pool<Object>(Object::new);
        var items = new ArrayList<WeakReference<Object>>();
        kind.start(() -> Stream.generate(Object::new).limit(3).forEach(item -> {
                    items.add(new WeakReference<>(item));
                    objects.put(item);
                }))
                .join();

        Await.collectingUntil("all are collected", () -> items.stream().allMatch(item -> item.refersTo(null)));
        assertThat(objects.get()).isNotNull();
    }

    @Test
    void anItemOutlivesOneCollection() {
        Await.until("a round passes with just one collection in it", () -> {
            var fresh = new Pool<String>(() -> "new");
            fresh.put("kept");
            System.gc();
            sleep(Duration.ofMillis(10));
            return fresh.get().equals("kept");
        });
    }

    @OnProcs(2)
    void noItemHasTwoUsersWhileThePsChangeAndGenerationsAge() {
        var made = new AtomicInteger();
        var busyFlags = new Pool<AtomicBoolean>(() -> {
            made.incrementAndGet();
            return new AtomicBoolean();
        });
        var uses = new AtomicInteger();
        Task<Boolean> disturber = Go.async(() -> {
            for (int procs : List.of(8, 1, 5, 2, 16, 3)) {
                int before = uses.get();
                Await.until("the pool is in use", () -> uses.get() > before + 10_000);
                Go.setMaxProcs(procs);
                if (procs % 2 == 1) System.gc();
            }
            return true;
        });

        ThreadKind.runMixed(12, _ -> () -> {
            while (!disturber.isDone()) {
                var items = List.of(busyFlags.get(), busyFlags.get());
                for (AtomicBoolean item : items)
                    assertThat(item.getAndSet(true)).isFalse();
                if (uses.incrementAndGet() % 8 == 0) yieldNow();
                items.forEach(item -> item.set(false));
                items.forEach(busyFlags::put);
            }
        });

        disturber.await();
        assertThat(made).hasValueLessThan(uses.get() / 10);
    }
}
