package dev.gosched.sync;

import static dev.gosched.Go.yieldNow;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gosched.Task;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("LockNotBeforeTry") // one thread locks and another unlocks
class RWMutexTest {
    private static final int WRITING = 1_000;

    private final RWMutex mutex = new RWMutex();
    private final Lock read = mutex.readLock();
    private final Lock write = mutex.writeLock();
    private boolean written;

    @Test
    void readersOverlapAndAWriterOverlapsNobody() {
        assertThat(List.of(read.tryLock(), read.tryLock(), write.tryLock())).containsExactly(true, true, false);
        read.unlock();
        assertThat(write.tryLock()).isFalse();
        read.unlock();
        assertThat(List.of(write.tryLock(), write.tryLock(), read.tryLock())).containsExactly(true, false, false);
    }

    @ParameterizedTest
    @EnumSource
    void aWaitingWriterKeepsReadersOutAndAllOfThemPrecedeTheNextWriter(ThreadKind kind) {
        read.lock();
        var firstWriter = kind.startParked(write::lock);
        var secondWriter = kind.startParked(write::lock);
        var readers = List.of(kind.startParked(read::lock), kind.startParked(read::lock));
        assertThat(read.tryLock()).isFalse();

        read.unlock();
        firstWriter.join();
        assertThat(readers).noneMatch(ThreadKind.Started::isDone);

        write.unlock();
        readers.forEach(ThreadKind.Started::join);
        read.unlock();
        assertThat(secondWriter.isDone()).isFalse();
        read.unlock();
        secondWriter.join();
    }

    @ParameterizedTest
    @EnumSource
    void aWriterThatGivesUpLetsInTheReadersBehindIt(ThreadKind kind) {
        read.lock();
        var writer = kind.startParked(
                () -> assertThatExceptionOfType(InterruptedException.class).isThrownBy(write::lockInterruptibly));
        var reader = kind.startParked(read::lock);

        writer.thread().interrupt();

        writer.join();
        reader.join();
        read.unlock();
        read.unlock();
        assertThat(write.tryLock()).isTrue();
    }

    @Test
    void unlockingASideThatIsNotLockedIsRefusedAndHarmless() {
        var refusal = assertThatExceptionOfType(IllegalMonitorStateException.class);
        refusal.isThrownBy(read::unlock);
        refusal.isThrownBy(write::unlock);
        read.lock();
        refusal.isThrownBy(write::unlock);
        Task<Void> writer = Await.parkedBody(write::lock);
        refusal.isThrownBy(write::unlock);
        read.unlock();
        writer.await();
        refusal.isThrownBy(read::unlock);
        write.unlock();

        assertThat(write.tryLock()).isTrue();
    }

    @Test
    void aReaderCanWaitOnACondition() {
        Condition changed = read.newCondition();
        Task<Void> reader = Await.parkedBody(() -> {
            read.lock();
            while (!written) changed.await();
            read.unlock();
        });

        write.lock();
        written = true;
        changed.signalAll();
        write.unlock();

        reader.await();
    }

    @OnProcs
    void exclusionHoldsBetweenEveryKindOfThreadWhileSomeGiveUp() {
        var inside = new AtomicInteger();
        ThreadKind.runMixed(9, id -> () -> {
            var random = new Random(id);
            for (int i = 0; i < 5_000; i++) {
                boolean writes = random.nextInt(5) == 0;
                Lock lock = writes ? write : read;
                if (random.nextBoolean()) lock.lock();
                else if (!lock.tryLock(random.nextInt(50), MICROSECONDS)) continue;
                int others = inside.getAndAdd(writes ? WRITING : 1);
                if (i % 16 == 0) yieldNow();
                inside.addAndGet(writes ? -WRITING : -1);
                lock.unlock();
                assertThat(others).isLessThan(writes ? 1 : WRITING);
            }
        });
        assertThat(write.tryLock()).isTrue();
    }
}
