package dev.gosched.internal.sched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OwnScheduler;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** A goroutine's thread ends with it, and nothing passes to the next goroutine or from a spawner to what it starts. */
class OwnThreadTest {
    private static final ThreadLocal<String> LOCAL = new ThreadLocal<>();
    private static final InheritableThreadLocal<String> INHERITABLE = new InheritableThreadLocal<>();

    private final OwnScheduler oneP = new OwnScheduler(1);

    @Test
    void aLockThatAGoroutineLeftLockedIsNobodyElses() {
        oneP.run(() -> {
            var lock = new ReentrantLock();
            assertThat(async(lock::tryLock).await()).isTrue();
            assertThat(async(lock::tryLock).await()).isFalse();
        });
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // only its owner could close it
    void aConfinedArenaIsClosedToLaterGoroutines() {
        oneP.run(() -> {
            Arena arena = async(Arena::ofConfined).await();
            assertThatThrownBy(async(() -> arena.allocate(1))::await).isInstanceOf(WrongThreadException.class);
        });
    }

    @Test
    void anEndedGoroutineCanBeJoinedAndALateInterruptReachesNobody() {
        oneP.run(() -> {
            Thread soiled = async(OwnThreadTest::soil).await();
            soiled.join();
            Task<Thread> next = async(() -> {
                soiled.interrupt();
                return checkClean();
            });
            assertThat(next.await()).isNotSameAs(soiled);
        });
    }

    @Test
    void aGoroutineInheritsNothingFromItsSpawner() {
        oneP.run(() -> {
            soil();
            Thread.interrupted();
            assertThat(async(OwnThreadTest::checkClean).await()).isNotSameAs(Thread.currentThread());
        });
    }

    @Test
    void nothingKeepsWhatAnEndedGoroutineCaptured() {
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
    void aVirtualThreadThatAGoroutineStartsRunsOnTheSameScheduler() {
        oneP.run(() -> {
            var scheduler = new AtomicReference<Scheduler>();

            Thread plain =
                    Thread.startVirtualThread(() -> scheduler.set(Machine.own().scheduler()));
            plain.join();
            assertThat(scheduler).hasValue(oneP.scheduler());

            assertThat(plain.getState()).isEqualTo(Thread.State.TERMINATED);
        });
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
