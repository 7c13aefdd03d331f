package dev.gosched.testkit.jdk;

import static dev.gosched.testkit.jdk.Threads.check;
import static dev.gosched.testkit.jdk.Threads.together;
import static dev.gosched.testkit.jdk.Threads.twice;

import dev.gosched.testkit.jdk.Threads.Action;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Misuses of locks, monitors and conditions. */
@SuppressWarnings("WaitNotInLoop")
final class LockBugs {
    private LockBugs() {}

    private static void holding(Lock lock, Action action) throws Exception {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    private static void inside(Object monitor, Action action) throws Exception {
        synchronized (monitor) {
            action.run();
        }
    }

    static void lockOrder(boolean repaired) throws Exception {
        Lock left = new ReentrantLock();
        Lock right = new ReentrantLock();
        Action forwards = () -> holding(left, () -> holding(right, () -> {}));
        together(forwards, repaired ? forwards : () -> holding(right, () -> holding(left, () -> {})));
    }

    static void monitorOrder(boolean repaired) throws Exception {
        var left = new Object();
        var right = new Object();
        Action forwards = () -> inside(left, () -> inside(right, () -> {}));
        together(forwards, repaired ? forwards : () -> inside(right, () -> inside(left, () -> {})));
    }

    private interface Balance {
        int get();

        void set(int amount);
    }

    private static final class Account implements Balance {
        private int amount;

        @Override
        public synchronized int get() {
            return amount;
        }

        @Override
        public synchronized void set(int newAmount) {
            amount = newAmount;
        }

        synchronized void add(int change) {
            amount += change;
        }

        synchronized void payHoldingOwnMonitor(Account payee) {
            amount--;
            payee.add(1);
        }

        void pay(Account payee) {
            add(-1);
            payee.add(1);
        }
    }

    static void synchronizedGetThenSet(boolean repaired) throws Exception {
        Balance balance = new Account();
        Action deposit = () -> balance.set(balance.get() + 1);
        twice(repaired ? () -> inside(balance, deposit) : deposit);
        check(balance.get() == 2, "a deposit was lost");
    }

    static void mutualTransfer(boolean repaired) throws Exception {
        var ann = new Account();
        var bob = new Account();
        if (repaired) together(() -> ann.pay(bob), () -> bob.pay(ann));
        else together(() -> ann.payHoldingOwnMonitor(bob), () -> bob.payHoldingOwnMonitor(ann));
    }

    static void diningPhilosophers(boolean repaired) throws Exception {
        var forks = new Lock[5];
        for (int i = 0; i < forks.length; i++) forks[i] = new ReentrantLock();
        var philosophers = new Action[forks.length];
        for (int i = 0; i < forks.length; i++) {
            int next = (i + 1) % forks.length;
            Lock first = forks[repaired ? Math.min(i, next) : i];
            Lock second = forks[repaired ? Math.max(i, next) : next];
            philosophers[i] = () -> holding(first, () -> holding(second, () -> {}));
        }
        together(philosophers);
    }

    static void notifyBeforeWait(boolean repaired) throws Exception {
        var monitor = new Object();
        var sent = new AtomicBoolean();
        Action waiter = () -> {
            if (!repaired) monitor.wait();
            while (!sent.get()) monitor.wait();
        };
        Action sender = () -> {
            sent.set(true);
            monitor.notifyAll();
        };
        together(() -> inside(monitor, waiter), () -> inside(monitor, sender));
    }

    static void waitUnderIf(boolean repaired) throws Exception {
        Queue<String> jobs = new ArrayDeque<>();
        Action take = () -> inside(jobs, () -> {
            if (jobs.isEmpty()) jobs.wait();
            while (repaired && jobs.isEmpty()) jobs.wait();
            jobs.remove();
        });
        Action put = () -> inside(jobs, () -> {
            jobs.add("job");
            jobs.notifyAll();
        });
        together(take, take, put, put);
    }

    static void notifyWakesTheWrongSide(boolean repaired) throws Exception {
        var full = new AtomicBoolean();
        Action put = () -> flipTwice(full, false, repaired);
        Action take = () -> flipTwice(full, true, repaired);
        together(put, put, take, take);
    }

    private static void flipTwice(AtomicBoolean slot, boolean from, boolean wakesAll) throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            synchronized (slot) {
                while (slot.get() != from) slot.wait();
                slot.set(!from);
                if (wakesAll) slot.notifyAll();
                else slot.notify();
            }
        }
    }

    static void waitHoldingAnOuterMonitor(boolean repaired) throws Exception {
        var outer = new Object();
        var ready = new AtomicBoolean();
        Action await = () -> inside(ready, () -> {
            while (!ready.get()) ready.wait();
        });
        Action announce = () -> inside(ready, () -> {
            ready.set(true);
            ready.notifyAll();
        });
        together(() -> inside(outer, announce), repaired ? await : () -> inside(outer, await));
    }

    static void conditionCheckedOutsideItsLock(boolean repaired) throws Exception {
        Lock lock = new ReentrantLock();
        Condition opened = lock.newCondition();
        var open = new AtomicBoolean();
        Action opener = () -> holding(lock, () -> {
            open.set(true);
            opened.signalAll();
        });
        Action careful = () -> holding(lock, () -> {
            while (!open.get()) opened.await();
        });
        together(
                opener,
                repaired
                        ? careful
                        : () -> {
                            while (!open.get()) holding(lock, opened::await);
                        });
    }

    static void readLockUpgrade(boolean repaired) throws Exception {
        var lock = new ReentrantReadWriteLock();
        var stale = new AtomicBoolean();
        Action refresh = () -> holding(lock.writeLock(), () -> stale.set(false));
        Action read = () -> {
            holding(lock.readLock(), () -> {
                if (!repaired && stale.get()) refresh.run();
            });
            if (repaired && stale.get()) refresh.run();
        };
        together(read, () -> stale.set(true));
    }

    static void optimisticReadNotValidated(boolean repaired) throws Exception {
        var lock = new StampedLock();
        int[] point = {0, 0};
        Action move = () -> holding(lock.asWriteLock(), () -> {
            point[0]++;
            point[1]++;
        });
        together(move, () -> {
            long stamp = lock.tryOptimisticRead();
            boolean onDiagonal = point[0] == point[1];
            if (stamp != 0 && (!repaired || lock.validate(stamp))) check(onDiagonal, "half a move was seen");
        });
    }

    static void releaseWithoutAcquire(boolean repaired) throws Exception {
        var permits = new Semaphore(1);
        twice(() -> {
            boolean acquired = permits.tryAcquire();
            if (acquired || !repaired) permits.release();
        });
        check(permits.availablePermits() == 1, "a permit was invented");
    }
}
