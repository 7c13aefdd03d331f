package dev.gosched.testkit;

import static dev.gosched.Go.after;
import static dev.gosched.Go.go;
import static dev.gosched.Go.otherwise;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.RWMutex;
import dev.gosched.sync.WaitGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Small programs, each with a bug that only some interleavings show, and its repair. */
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"})
enum ClassicBug {
    LOCK_ORDER("deadlock", "sync.Mutex.Lock") {
        @Override
        void run(boolean repaired) {
            var checking = new Mutex();
            var savings = new Mutex();
            var transfers = new WaitGroup();
            transfers.go(() -> holding(checking, () -> holding(savings, () -> {})));
            if (repaired) transfers.go(() -> holding(checking, () -> holding(savings, () -> {})));
            else transfers.go(() -> holding(savings, () -> holding(checking, () -> {})));
            transfers.await();
        }
    },

    FORGOTTEN_CANCEL("left goroutines behind", "[select]") {
        @Override
        void run(boolean repaired) {
            var context = Context.background().withCancel();
            Chan<String> answers = Chan.unbuffered();
            for (String replica : List.of("near", "far")) go(() -> select(answers.onSend(replica), context.onDone()));
            if (answers.receive().equals("far") && !repaired) return;
            context.cancel();
        }
    },

    SEND_AFTER_TIMEOUT("left goroutines behind", "[chan send]") {
        @Override
        void run(boolean repaired) {
            Chan<String> reply = repaired ? Chan.buffered(1) : Chan.unbuffered();
            go(() -> {
                sleep(ofSeconds(30));
                reply.send("reply");
            });
            select(reply.onReceive(), after(ofSeconds(30)).onReceive());
        }
    },

    LOST_SIGNAL("deadlock", "sync.Cond.Wait") {
        @Override
        void run(boolean repaired) {
            var lock = new Mutex();
            Condition changed = lock.newCondition();
            var ready = new AtomicBoolean();
            go(() -> holding(lock, () -> {
                ready.set(true);
                changed.signal();
            }));
            boolean seenBeforeLocking = ready.get();
            holding(lock, () -> {
                if (!(repaired ? ready.get() : seenBeforeLocking)) changed.awaitUninterruptibly();
            });
        }
    },

    LOST_UPDATE("expected: 3") {
        @Override
        void run(boolean repaired) {
            var lock = new Mutex();
            int[] balance = {0};
            var deposits = new WaitGroup();
            for (int i = 0; i < 3; i++) {
                deposits.go(() -> {
                    int[] seen = {0};
                    holding(lock, () -> seen[0] = balance[0]);
                    holding(lock, () -> balance[0] = (repaired ? balance[0] : seen[0]) + 1);
                });
            }
            deposits.await();
            assertThat(balance[0]).isEqualTo(3);
        }
    },

    ADD_INSIDE_THE_GOROUTINE("expected: 3") {
        @Override
        void run(boolean repaired) {
            var workers = new WaitGroup();
            var finished = new AtomicInteger();
            for (int i = 0; i < 3; i++) {
                if (repaired) workers.add(1);
                go(() -> {
                    if (!repaired) workers.add(1);
                    finished.incrementAndGet();
                    workers.done();
                });
            }
            workers.await();
            assertThat(finished.get()).isEqualTo(3);
        }
    },

    DOUBLE_CLOSE("close of closed channel") {
        @Override
        void run(boolean repaired) {
            Chan<String> stop = Chan.unbuffered();
            Runnable closeIfOpen = () -> {
                if (select(stop.onReceive(), otherwise()) == 1) stop.close();
            };
            var lock = new Mutex();
            for (int i = 0; i < 2; i++) go(repaired ? () -> holding(lock, closeIfOpen) : closeIfOpen::run);
        }
    },

    CLOSE_BY_ONE_OF_TWO_SENDERS("send on closed channel") {
        @Override
        void run(boolean repaired) {
            Chan<Integer> results = Chan.buffered(20);
            var other = new WaitGroup();
            other.go(() -> results.send(0));
            for (int i = 1; i < 20; i++) results.send(i); // so the other must be held up for all this time
            if (repaired) other.await();
            results.close();
        }
    },

    STOP_OVERTAKES_WORK("could not find") {
        @Override
        void run(boolean repaired) {
            Chan<String> jobs = Chan.buffered(2);
            Chan<String> stop = Chan.unbuffered();
            List<String> handled = new ArrayList<>();
            var worker = new WaitGroup();
            worker.go(() -> {
                var job = jobs.onReceive();
                while (select(job, stop.onReceive()) == 0) handled.add(job.value());
                while (repaired && jobs.size() > 0) handled.add(jobs.receive());
            });
            jobs.send("first");
            jobs.send("second");
            stop.close();
            worker.await();
            assertThat(handled).containsExactly("first", "second");
        }
    },

    NESTED_READ_LOCK("deadlock", "sync.RWMutex.RLock") {
        @Override
        void run(boolean repaired) {
            var lock = new RWMutex();
            go(() -> holding(lock.writeLock(), () -> {}));
            holding(lock.readLock(), () -> {
                if (!repaired) holding(lock.readLock(), () -> {});
            });
        }
    };

    private final String symptoms;

    ClassicBug(String... symptoms) {
        this.symptoms = String.join("\n", symptoms);
    }

    abstract void run(boolean repaired);

    /** Words that the report must have. */
    List<String> symptoms() {
        return symptoms.lines().toList();
    }

    private static void holding(Lock lock, Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
