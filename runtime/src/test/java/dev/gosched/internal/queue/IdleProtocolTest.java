package dev.gosched.internal.queue;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.testing.Await;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol under the smallest scheduler that can use it: plain threads, one queue and one timer. */
class IdleProtocolTest {
    private static final long FOR_EVER = TimeUnit.HOURS.toNanos(1);

    private Pool pool;

    @AfterEach
    void stopTheWorkers() {
        pool.stop();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void workThatArrivesAsWorkersGiveUpIsNeverMissed(int procs) {
        pool = new Pool(procs, FOR_EVER);
        var ran = new AtomicInteger();
        for (int i = 1; i <= 2000; i++) {
            int expected = i;
            pool.submit(ran::incrementAndGet);
            Await.busilyUntil("the task has run", () -> ran.get() == expected);
        }
        pool.awaitIdle();
        assertThat(pool.threads).as("idle workers are reused").hasSizeLessThanOrEqualTo(procs);
    }

    @Test
    void oneWakeUpSpreadsToEveryPThatHasWork() {
        pool = new Pool(8, FOR_EVER);
        var running = new AtomicInteger();
        for (int i = 0; i < 8; i++) {
            pool.tasks.add(() -> {
                running.incrementAndGet();
                Await.until("all run at once", () -> running.get() == 8);
            });
        }
        pool.idle.wake();
        Await.until("all run at once", () -> running.get() == 8);
    }

    @Test
    void anEarlierTimerCutsTheWatchersWaitShort() {
        pool = new Pool(2, FOR_EVER);
        pool.setTimer(FOR_EVER / 2);
        pool.awaitIdle();
        assertThat(pool.idle.hasIdleWorker()).as("somebody watches").isTrue();
        for (int i = 0; i < 100; i++) {
            pool.setTimer(i * 1000L);
            Await.until("the timer has fired", () -> pool.nextTimer() == NEVER);
        }
    }

    @Test
    void idleWorkersExpireButNotTheOneThatWatchesATimer() {
        pool = new Pool(2, 1_000_000);
        pool.setTimer(20_000_000);
        Await.until("the timer has fired", () -> pool.nextTimer() == NEVER);
        Await.until("every worker has ended", () -> pool.threads.stream().noneMatch(Thread::isAlive));
        var ran = new AtomicBoolean();
        pool.submit(() -> ran.set(true));
        Await.until("a new worker has run the task", ran::get);
    }

    @Test
    void aRefusedThreadLosesNoP() {
        pool = new Pool(2, FOR_EVER);
        pool.refuses = true;
        var ran = new AtomicBoolean();
        pool.submit(() -> ran.set(true));
        assertThat(pool.idle.idleProcessors()).isEqualTo(2);
        assertThat(pool.idle.spinningWorkers()).isZero();
        pool.refuses = false;
        pool.idle.lookAgain();
        Await.until("the task has run", ran::get);
    }

    @Test
    void workThatFoundNoIdlePRunsOnceOneIsReleased() {
        pool = new Pool(2, FOR_EVER);
        assertThat(pool.idle.tryAcquire(0)).as("the preferred P").isZero();
        assertThat(pool.idle.tryAcquire(0)).isOne();
        assertThat(pool.idle.tryAcquire(0)).isNull();
        var ran = new AtomicBoolean();
        pool.submit(() -> ran.set(true));
        assertThat(pool.threads).isEmpty();
        pool.idle.release(1);
        Await.until("the task has run", ran::get);
    }

    @Test
    void whileAJobHasTheOnlyPTheWatcherCutsInForWorkAndForTimers() {
        pool = new Pool(1, FOR_EVER);
        var ran = new AtomicInteger();
        pool.givesPToJob = true;
        pool.submit(ran::incrementAndGet);
        for (int i = 1; i <= 100; i++) {
            int expected = i;
            Await.until("the job has the P again", () -> ran.get() == expected && pool.idle.hasIdleWorker());
            assertThat(pool.idle.idleProcessors()).isZero();
            pool.tasks.add(() -> {
                if (ran.incrementAndGet() > 100) pool.setTimer(1_000_000);
            });
            pool.idle.wakeOrCutIn();
        }
        Await.until("the last task's timer has fired", () -> ran.get() > 100 && pool.fired.get() == 1);
        assertThat(pool.threads).hasSize(1);
    }

    @Test
    void atMostHalfOfTheBusyPsSpin() {
        pool = new Pool(8, FOR_EVER);
        assertThat(pool.idle.acquireAll(p -> p < 6)).hasSize(6);
        assertThat(Stream.generate(() ->
                                pool.idle.startSpinning(new IdleProtocol.Worker<>(Thread.currentThread(), false), 8))
                        .limit(4))
                .containsExactly(true, true, true, false);
    }

    private static final class Pool implements IdleProtocol.Host<Integer> {
        final IdleProtocol<Integer> idle;
        final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
        final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
        final AtomicInteger fired = new AtomicInteger();
        volatile boolean refuses;
        volatile boolean givesPToJob;
        private final AtomicReference<Integer> heldByJob = new AtomicReference<>();
        private final AtomicLong timer = new AtomicLong(NEVER);
        private final long origin = System.nanoTime();
        private final int procs;
        private final AtomicLong skipped = new AtomicLong();

        Pool(int procs, long idleTimeout) {
            this.procs = procs;
            this.idle = new IdleProtocol<>(this, idleTimeout);
            for (int p = 0; p < procs; p++) idle.release(p);
        }

        void submit(Runnable task) {
            tasks.add(task);
            VarHandle.fullFence();
            idle.wake();
        }

        void setTimer(long delay) {
            long deadline = now() + delay;
            timer.set(deadline);
            idle.wakeBy(deadline);
        }

        void awaitIdle() {
            Await.until("every P is idle", () -> idle.idleProcessors() == procs && idle.spinningWorkers() == 0);
        }

        /** Moves the clock on until every worker has expired. */
        void stop() {
            Await.until("every worker has ended", () -> {
                skipped.addAndGet(FOR_EVER);
                threads.forEach(LockSupport::unpark);
                return threads.stream().noneMatch(Thread::isAlive);
            });
        }

        private void work(Integer first) {
            var worker = new IdleProtocol.Worker<Integer>(Thread.currentThread(), true);
            for (Integer p = first; p != null; p = rest(worker, p)) {
                long deadline = timer.get();
                if (deadline <= now() && timer.compareAndSet(deadline, NEVER)) fired.incrementAndGet();
                for (Runnable task; (task = tasks.poll()) != null; ) {
                    if (worker.isSpinning()) idle.stopSpinning(worker);
                    task.run();
                }
            }
        }

        private Integer rest(IdleProtocol.Worker<Integer> worker, Integer p) {
            if (givesPToJob) heldByJob.set(p);
            return idle.rest(worker, givesPToJob ? null : p, NEVER);
        }

        @Override
        public boolean mayCutIn() {
            return heldByJob.get() != null;
        }

        @Override
        public void cutIn(boolean isDue) {
            if (isDue || !tasks.isEmpty()) idle.release(heldByJob.getAndSet(null));
        }

        @Override
        public boolean hasWork(boolean exceptFine) {
            return !tasks.isEmpty();
        }

        @Override
        public long nextTimer() {
            return timer.get();
        }

        @Override
        public boolean isPolling() {
            return false;
        }

        @Override
        public long now() {
            return System.nanoTime() - origin + skipped.get();
        }

        @Override
        public boolean startWorker(Integer processor) {
            if (refuses) return false;
            threads.add(Thread.ofPlatform().daemon().start(() -> work(processor)));
            return true;
        }

        @Override
        public boolean watch(IdleProtocol.Worker<Integer> watcher, long nanos) {
            LockSupport.parkNanos(nanos);
            return false;
        }

        @Override
        public void alert(IdleProtocol.Worker<Integer> worker) {
            LockSupport.unpark(worker.thread);
        }

        @Override
        public void becameBusy(boolean last) {}
    }
}
