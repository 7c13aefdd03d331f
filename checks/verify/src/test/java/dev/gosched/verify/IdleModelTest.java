package dev.gosched.verify;

import static dev.gosched.internal.queue.TimerHeap.NEVER;
import static dev.gosched.verify.Mutation.RESTING_DOES_NOT_LOOK_AGAIN;
import static dev.gosched.verify.Mutation.SPINNER_DOES_NOT_PASS_ITS_DUTY_ON;
import static dev.gosched.verify.Mutation.WATCHER_IS_NOT_ALERTED;
import static dev.gosched.verify.Mutation.WATCHER_SKIPS_ITS_CHECK;

import dev.gosched.internal.queue.IdleProtocol;
import dev.gosched.internal.queue.IdleProtocol.Worker;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

/** No wake-up is lost. There is no sysmon here, and no idle timeout, to cover one up. */
class IdleModelTest {
    private static final long SOON = 10;
    private static final long TOO_LATE = 1_000_000;

    @Test
    void workThatArrivesAsAnMGivesUpIsRun() {
        Model.check(
                () -> {
                    var pool = new Pool(1, NEVER, NEVER);
                    pool.submit();
                    pool.finishAfter(1);
                },
                RESTING_DOES_NOT_LOOK_AGAIN);
    }

    @Test
    void workThatCountedOnASpinnerGetsAnMOfItsOwn() {
        Model.check(
                () -> {
                    var pool = new Pool(2, NEVER, NEVER);
                    pool.submit();
                    pool.submit();
                    pool.finishAfter(2);
                },
                SPINNER_DOES_NOT_PASS_ITS_DUTY_ON);
    }

    @Test
    void theWatcherHearsOfAnEarlierTimer() {
        Model.check(
                () -> {
                    var pool = new Pool(1, TOO_LATE, NEVER);
                    pool.timer = SOON;
                    pool.idle.wakeBy(SOON);
                    pool.finishAfter(1);
                },
                WATCHER_IS_NOT_ALERTED);
    }

    @Test
    void fineWorkThatWakesNobodyIsFoundByTheWatcher() {
        Model.check(
                () -> {
                    var pool = new Pool(1, NEVER, SOON);
                    pool.hasFineWork = true;
                    pool.idle.wakeUnlessCheckIsPlanned();
                    pool.finishAfter(1);
                },
                WATCHER_SKIPS_ITS_CHECK);
    }

    /** Ps, of which one begins with a spinning M. A task keeps its M to the end, so each needs another. */
    private static final class Pool implements IdleProtocol.Host<Integer> {
        final IdleProtocol<Integer> idle = new IdleProtocol<>(this, 2 * TOO_LATE);
        volatile long timer;
        volatile boolean hasFineWork;
        private final Actor[] machines = new Actor[4];
        private int started;
        private int begun;
        private volatile int queued;
        private volatile long now;
        private volatile long checkAt;
        private volatile boolean over;

        Pool(int procs, long timer, long checkAt) {
            for (int p = 0; p < procs; p++) idle.release(p);
            this.timer = timer;
            this.checkAt = checkAt;
            idle.wake();
        }

        void submit() {
            synchronized (this) {
                queued = queued + 1;
            }
            idle.wake();
        }

        void finishAfter(int tasks) {
            synchronized (this) {
                while (begun < tasks) pause();
                over = true;
            }
            for (int i = 0; i < machines.length && machine(i) != null; i++) {
                machine(i).unpark();
                machine(i).finish();
            }
        }

        private synchronized Actor machine(int index) {
            return machines[index];
        }

        @SuppressWarnings("WaitNotInLoop")
        private void pause() {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }

        private void work(Integer first) {
            var worker = new Worker<Integer>(Thread.currentThread(), true);
            try {
                for (Integer p = first; !take(); ) p = idle.rest(worker, p, now < checkAt ? checkAt : NEVER);
            } catch (CancellationException scenarioIsOver) {
                return;
            }
            idle.stopSpinning(worker);
            synchronized (this) {
                begun++;
                notifyAll();
            }
        }

        private synchronized boolean take() {
            if (timer <= now) timer = NEVER;
            else if (hasFineWork) hasFineWork = false;
            else if (queued > 0) queued = queued - 1;
            else return false;
            return true;
        }

        @Override
        public boolean hasWork(boolean exceptFine) {
            return queued > 0 || (hasFineWork && !exceptFine);
        }

        @Override
        public long nextTimer() {
            return timer;
        }

        @Override
        public boolean isPolling() {
            return false;
        }

        @Override
        public long now() {
            if (over) throw new CancellationException();
            return now;
        }

        @Override
        public synchronized boolean startWorker(Integer processor) {
            machines[started++] = Actor.start(() -> work(processor));
            return true;
        }

        /** A short wait passes, at any point of the interleaving; a long one never does. */
        @Override
        public boolean watch(Worker<Integer> watcher, long nanos) {
            if (nanos <= SOON) now = SOON;
            else Seams.park();
            return false;
        }

        @Override
        public void alert(Worker<Integer> worker) {
            Seams.unpark(worker.thread);
        }

        @Override
        public void becameBusy(boolean last) {}
    }
}
