package dev.gosched.bench.workload;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.IntToLongFunction;

/** The workloads that gosched and the JDK run through the same interfaces. */
public abstract class Locks {
    abstract Lock newLock();

    abstract ReadWriteLock newReadWriteLock();

    abstract long timeTasks(Run run, int tasks, int operationsEach, IntToLongFunction task) throws Exception;

    /** Each task does its share of the operations and returns how many went right. */
    final void timeShares(Run run, IntToLongFunction share) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        run.check((long) tasks * each, timeTasks(run, tasks, each, _ -> share.applyAsLong(each)));
    }

    public void readWrite(Run run) throws Exception {
        int writesInEight = run.get("writes");
        ReadWriteLock lock = newReadWriteLock();
        var pair = new long[2];
        timeShares(run, each -> {
            long consistent = 0;
            for (int i = 0; i < each; i++) {
                consistent += (i & 7) < writesInEight ? write(lock, pair) : read(lock, pair);
            }
            return consistent;
        });
    }

    public void takingTurns(Run run) throws Exception {
        int tasks = run.get("tasks");
        int each = run.share(tasks);
        Lock lock = newLock();
        Condition changed = lock.newCondition();
        var turn = new int[1];
        timeTasks(run, tasks, each, id -> {
            for (int i = 0; i < each; i++) {
                lock.lock();
                try {
                    while (turn[0] % tasks != id) {
                        changed.awaitUninterruptibly();
                    }
                    turn[0]++;
                    changed.signalAll();
                } finally {
                    lock.unlock();
                }
            }
            return 0;
        });
        run.check((long) tasks * each, turn[0]);
    }

    private static int write(ReadWriteLock lock, long[] pair) {
        lock.writeLock().lock();
        try {
            return ++pair[0] == ++pair[1] ? 1 : 0;
        } finally {
            lock.writeLock().unlock();
        }
    }

    private static int read(ReadWriteLock lock, long[] pair) {
        lock.readLock().lock();
        try {
            return pair[0] == pair[1] ? 1 : 0;
        } finally {
            lock.readLock().unlock();
        }
    }
}
