package dev.gosched.diag;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;

import dev.gosched.Chan;
import dev.gosched.Context;
import dev.gosched.Go;
import dev.gosched.sync.Mutex;
import dev.gosched.sync.RWMutex;
import dev.gosched.sync.WaitGroup;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Programs that get stuck, each with a repaired twin. Most twins wait in just the same place as the buggy one, until an
 * outside event lets them go on, so that only reachability tells the two apart.
 */
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // the bugs are the point
enum Programs {
    RECEIVE_WITH_NO_SENDER("chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Chan<Integer> chan = Chan.unbuffered();
            if (repaired) later.accept(() -> chan.send(1));
            chan.receive();
        }
    },
    SEND_TO_A_FULL_BUFFER("chan send") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Chan<Integer> chan = Chan.buffered(1);
            if (repaired) later.accept(chan::receive);
            chan.send(1);
            chan.send(2);
        }
    },
    RANGE_OVER_AN_UNCLOSED_CHANNEL("chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Chan<Integer> chan = Chan.unbuffered();
            go(() -> {
                chan.send(1);
                if (repaired) later.accept(chan::close);
            });
            chan.forEach(_ -> {});
        }
    },
    EACH_WAITS_FOR_THE_OTHER("chan receive", "chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Chan<Integer> ping = Chan.unbuffered();
            Chan<Integer> pong = Chan.unbuffered();
            go(() -> pong.send(ping.receive()));
            if (repaired) later.accept(() -> ping.send(1)); // main is two steps from the outside
            pong.receive();
        }
    },
    WAIT_GROUP_MISSES_A_DONE("sync.WaitGroup.Wait") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            var group = new WaitGroup();
            group.add(2);
            go(group::done);
            if (repaired) later.accept(group::done);
            group.await();
        }
    },
    MUTEX_LOCKED_TWICE("sync.Mutex.Lock") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            var mutex = new Mutex();
            mutex.lock();
            if (repaired) later.accept(mutex::unlock);
            mutex.lock();
        }
    },
    READ_LOCK_UPGRADED("sync.RWMutex.Lock") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            var lock = new RWMutex();
            lock.readLock().lock();
            if (repaired) later.accept(lock.readLock()::unlock);
            lock.writeLock().lock();
        }
    },
    SIGNAL_COMES_BEFORE_THE_WAIT("sync.Cond.Wait") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) throws InterruptedException {
            var mutex = new Mutex();
            var condition = mutex.newCondition();
            condition.signal();
            mutex.lock();
            if (repaired) {
                later.accept(() -> {
                    mutex.lock();
                    condition.signal();
                    mutex.unlock();
                });
            }
            condition.await();
        }
    },
    CONTEXT_NEVER_CANCELLED("select") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            var context = Context.background().withCancel();
            if (repaired) later.accept(context::cancel);
            select(context.onDone(), Chan.unbuffered().onReceive());
        }
    },
    TASK_WAITS_FOR_ITS_AWAITER("chan receive", "chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Chan<Integer> input = Chan.unbuffered();
            var task = async(input::receive);
            if (repaired) later.accept(() -> input.send(1));
            task.await();
        }
    },
    JDK_LATCH_NEVER_OPENED("semacquire") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) throws InterruptedException {
            var latch = new CountDownLatch(1);
            if (repaired) later.accept(latch::countDown);
            latch.await();
        }
    },
    LOCKS_IN_OPPOSITE_ORDER("semacquire", "sync.Mutex.Lock") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            Lock first = new Mutex();
            Lock second = new ReentrantLock();
            Chan<Integer> holdsSecond = Chan.unbuffered();
            first.lock();
            go(() -> {
                second.lock();
                holdsSecond.send(1);
                first.lock();
                second.unlock();
            });
            holdsSecond.receive();
            if (repaired) later.accept(first::unlock);
            second.lock();
        }
    },
    TIMER_STOPPED_TOO_SOON("chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            var timer = Go.timer(Duration.ofHours(1));
            timer.stop();
            if (repaired) later.accept(() -> timer.reset(Duration.ZERO));
            timer.chan().receive();
        }
    },
    NOBODY_INTERRUPTS("select (no cases)") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) {
            if (repaired) later.accept(Thread.currentThread()::interrupt);
            try {
                select();
            } catch (CancellationException interrupted) {
                // That is how it ends.
            }
        }
    },
    SOCKET_READER_GIVES_UP("chan receive") {
        @Override
        void run(boolean repaired, Consumer<Runnable> later) throws Exception {
            Chan<Integer> connected = Chan.unbuffered();
            var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            int port = server.getLocalPort();
            go(() -> {
                try (server) {
                    if (!repaired) return;
                    server.accept().close();
                    connected.send(1);
                }
            });
            if (repaired) later.accept(() -> Go.run(() -> new Socket(InetAddress.getLoopbackAddress(), port).close()));
            connected.receive();
        }
    };

    /** What the buggy program's goroutines end up waiting for. */
    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> waitReasons;

    Programs(String... waitReasons) {
        this.waitReasons = List.of(waitReasons);
    }

    /** The consumer has a platform thread do something, once the test has had its look. */
    abstract void run(boolean repaired, Consumer<Runnable> later) throws Exception;
}
