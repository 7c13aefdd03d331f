package dev.gosched.internal.sched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Nothing passes from one goroutine to the next on the same thread, or from a spawner to what it starts. */
class ThreadReuseTest {
    private static final ThreadLocal<String> LOCAL = new ThreadLocal<>();
    private static final InheritableThreadLocal<String> INHERITABLE = new InheritableThreadLocal<>();

    private final OwnScheduler oneP = new OwnScheduler(1);

    @Test
    void aThreadThatRunsTheNextGoroutineAtOnceIsClean() {
        oneP.run(() -> {
            Task<Thread> second = async(ThreadReuseTest::checkClean);
            Task<Thread> first = async(ThreadReuseTest::soil);
            assertThat(second.await()).isSameAs(first.await());
        });
    }

    @Test
    void aThreadThatComesFromTheCacheIsClean() {
        oneP.run(() -> {
            Thread soiled = async(ThreadReuseTest::soil).await();
            soiled.interrupt();
            assertThat(async(ThreadReuseTest::checkClean).await()).isSameAs(soiled);
        });
    }

    @Test
    void aThreadWhoseGoroutineFailedIsClean() {
        oneP.run(() -> {
            var soiled = new AtomicReference<Thread>();
            Task<Thread> second = async(ThreadReuseTest::checkClean);
            go(() -> {
                soiled.set(soil());
                throw new IllegalStateException("for the handler that it set");
            });
            assertThat(second.await()).isSameAs(soiled.get());
        });
    }

    @Test
    void aGoroutineInheritsNothingFromItsSpawner() {
        oneP.run(() -> {
            soil();
            Thread.interrupted();
            assertThat(async(ThreadReuseTest::checkClean).await()).isNotSameAs(Thread.currentThread());
        });
    }

    @Test
    void anIdleThreadKeepsNothingOfItsLastGoroutine() {
        var captured = new AtomicReference<WeakReference<Object>>();
        oneP.run(() -> {
            var object = new Object();
            captured.set(new WeakReference<>(object));
            go(() -> LOCAL.set(object.toString()));
        });
        Await.collectingUntil(
                "what the body captured is collected", () -> captured.get().refersTo(null));
    }

    @Test
    void aVirtualThreadThatAGoroutineStartsRunsHereAndIsNeverReused() {
        oneP.run(() -> {
            var scheduler = new AtomicReference<Scheduler>();
            Task<Thread> next = async(Thread::currentThread);
            Thread plain =
                    Thread.startVirtualThread(() -> scheduler.set(Machine.own().scheduler()));
            plain.join();
            assertThat(scheduler).hasValue(oneP.scheduler());
            assertThat(next.await()).isNotSameAs(plain);
            assertThat(plain.getState()).isEqualTo(Thread.State.TERMINATED);
        });
    }

    @OnProcs
    void theEndOfARunInterruptsNoOutsiderThatTookOverItsThreads() {
        var stop = new AtomicBoolean();
        Task<Boolean> outsiders = async(() -> {
            boolean interrupted = false;
            while (!stop.get())
                interrupted |= async(() -> {
                            yieldNow();
                            return Thread.currentThread().isInterrupted();
                        })
                        .await();
            return interrupted;
        });
        Task<Boolean> runs = async(() -> {
            for (int i = 0; i < 300; i++) {
                Go.run(() -> IntStream.range(0, 4).forEach(_ -> go(Go::yieldNow)));
            }
            return stop.getAndSet(true);
        });
        runs.await();
        assertThat(outsiders.await()).isFalse();
    }

    private static Thread soil() {
        Thread thread = Thread.currentThread();
        LOCAL.set("left behind");
        INHERITABLE.set("left behind");
        thread.setName("left behind");
        thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
        thread.setUncaughtExceptionHandler((_, _) -> {});
        LockSupport.unpark(thread);
        thread.interrupt();
        return thread;
    }

    private static Thread checkClean() throws ReflectiveOperationException {
        Thread thread = Thread.currentThread();
        Field permit = thread.getClass().getDeclaredField("parkPermit");
        permit.setAccessible(true);
        assertThat(permit.getBoolean(thread)).as("permit").isFalse();
        assertThat(thread.isInterrupted()).as("interrupt").isFalse();
        assertThat(LOCAL.get()).isNull();
        assertThat(INHERITABLE.get()).isNull();
        assertThat(thread.getName()).isEmpty();
        assertThat(thread.getContextClassLoader()).isSameAs(ClassLoader.getSystemClassLoader());
        assertThat(thread.getUncaughtExceptionHandler()).isSameAs(thread.getThreadGroup());
        return thread;
    }
}
