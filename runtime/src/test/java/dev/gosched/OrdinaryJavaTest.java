package dev.gosched;

import static dev.gosched.Go.after;
import static dev.gosched.Go.async;
import static dev.gosched.Go.select;
import static dev.gosched.Go.sleep;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A goroutine is a real thread to the JDK. On one P, each test also shows that the wait in it frees the P. */
class OrdinaryJavaTest {
    private static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
    private static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Object monitor = new Object();
    private int counter;

    @OnProcs
    void aMonitorIsHeldAcrossSwitches() {
        inGoroutines(8, _ -> {
            for (int i = 0; i < 200; i++) {
                synchronized (monitor) {
                    int seen = counter;
                    yieldNow();
                    assertThat(Thread.holdsLock(monitor)).isTrue();
                    counter = seen + 1;
                }
            }
        });
        assertThat(counter).isEqualTo(1600);
    }

    @OnProcs
    void waitAndNotifyPassATurnAround() {
        inGoroutines(4, self -> {
            for (int i = 0; i < 100; i++) {
                synchronized (monitor) {
                    while (counter % 4 != self) monitor.wait(self % 2); // 0 has no timeout
                    counter++;
                    monitor.notifyAll();
                }
            }
        });
        assertThat(counter).isEqualTo(400);
    }

    @OnProcs
    void aReentrantLockKnowsItsOwnerAcrossSwitches() {
        var lock = new ReentrantLock();
        inGoroutines(8, _ -> {
            for (int i = 0; i < 200; i++) {
                lock.lock();
                try {
                    int seen = counter;
                    yieldNow();
                    assertThat(lock.getHoldCount()).isOne();
                    counter = seen + 1;
                } finally {
                    lock.unlock();
                }
            }
        });
        assertThat(counter).isEqualTo(1600);
    }

    @OnProcs
    void queuesBarriersAndExecutorsWork() {
        var queue = new SynchronousQueue<Integer>();
        var barrier = new CyclicBarrier(2);
        inGoroutines(2, self -> {
            for (int i = 0; i < 200; i++) {
                if (self == 0) queue.put(i);
                else assertThat(queue.take()).isEqualTo(i);
                barrier.await();
            }
            assertThat(queue.poll(1, TimeUnit.MILLISECONDS)).isNull();
            try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
                assertThat(executor.submit(() -> self).get()).isEqualTo(self);
            }
        });
    }

    @OnProcs
    void threadLocalsAndScopedValuesFollowTheGoroutineAcrossSwitches() {
        Chan<Boolean> slot = Chan.buffered(1);
        inGoroutines(16, self -> {
            Thread thread = Thread.currentThread();
            assertThat(SCOPED.isBound()).isFalse();
            LOCAL.set(self);
            ScopedValue.where(SCOPED, self).call(() -> {
                for (int i = 0; i < 100; i++) {
                    slot.send(true);
                    if (i % 25 == 0) Thread.sleep(0, 1000);
                    else yieldNow();
                    slot.receive();
                    assertThat(List.of(LOCAL.get(), SCOPED.get(), Thread.currentThread()))
                            .isEqualTo(List.of(self, self, thread));
                }
                assertThat(async(SCOPED::isBound).await()).isFalse();
                return null;
            });
        });
    }

    @OnProcs
    void threadSleepIsNeverEarly() {
        inGoroutines(100, _ -> {
            long start = System.nanoTime();
            Thread.sleep(5);
            assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(5_000_000);
        });
    }

    @OnProcs
    void theJdksOwnWaitsCanBeInterrupted() {
        List<Body> waits = List.of(() -> Thread.sleep(Duration.ofHours(1)), new Semaphore(0)::acquire, () -> {
            synchronized (monitor) {
                while (true) monitor.wait();
            }
        });
        for (Body wait : waits) {
            var waiter = ThreadKind.GOROUTINE.start(wait).parked();
            waiter.thread().interrupt();
            assertThatThrownBy(waiter::join).hasCauseInstanceOf(InterruptedException.class);
        }
    }

    @OnProcs
    void socketsCarryAnEcho() throws IOException {
        try (var server = new ServerSocket(0, 50, LOOPBACK)) {
            inGoroutines(16, self -> {
                boolean serves = self % 2 == 0;
                try (Socket socket = serves ? server.accept() : new Socket(LOOPBACK, server.getLocalPort())) {
                    if (serves) socket.getInputStream().transferTo(socket.getOutputStream());
                    for (int i = 0; !serves && i < 30; i++) {
                        socket.getOutputStream().write(self + i);
                        assertThat(socket.getInputStream().read()).isEqualTo(self + i);
                    }
                }
            });
        }
    }

    @OnProcs
    void aSocketWaitEndsByTimeoutOrInterrupt() throws IOException {
        try (var server = new ServerSocket(0, 1, LOOPBACK)) {
            server.setSoTimeout(2);
            assertThatThrownBy(ThreadKind.GOROUTINE.call(server::accept)::join)
                    .hasCauseInstanceOf(SocketTimeoutException.class);

            server.setSoTimeout(0);
            var acceptor = ThreadKind.GOROUTINE.call(server::accept).parked();
            acceptor.thread().interrupt();
            assertThatThrownBy(acceptor::join).hasCauseInstanceOf(SocketException.class);
        }
    }

    @OnProcs
    void aParkedGoroutineShowsWhereItWaits() {
        Chan<Integer> chan = Chan.unbuffered();
        var receiver = ThreadKind.GOROUTINE.call(() -> waitInAKnownPlace(chan)).parked();
        assertThat(receiver.thread().getStackTrace())
                .extracting(StackTraceElement::getMethodName)
                .contains("receive", "waitInAKnownPlace");
        chan.send(1);
        assertThat(receiver.join()).isOne();
    }

    @Test
    void jcmdDumpsAParkedGoroutine(@TempDir Path directory) throws Exception {
        Chan<Integer> chan = Chan.unbuffered();
        var receiver = ThreadKind.GOROUTINE.call(() -> waitInAKnownPlace(chan)).parked();
        Path dump = directory.resolve("threads.txt");
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process process = new ProcessBuilder(
                        jcmd, Long.toString(ProcessHandle.current().pid()), "Thread.dump_to_file", dump.toString())
                .redirectErrorStream(true)
                .start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(Files.readString(dump))
                .contains("#" + receiver.thread().threadId() + " ")
                .containsOnlyOnce("waitInAKnownPlace");
        chan.send(1);
        assertThat(receiver.join()).isOne();
    }

    private static int waitInAKnownPlace(ReceiveChan<Integer> chan) {
        return chan.receive();
    }

    @OnProcs
    void aPinnedGoroutineCanStillWaitAndBeInterrupted() {
        Chan<Integer> chan = Chan.unbuffered();
        var pinned = ThreadKind.GOROUTINE.start(() -> {
            Carrier.pin();
            try {
                yieldNow();
                sleep(Duration.ofMillis(1));
                after(Duration.ofMillis(1)).receive();
                assertThat(async(() -> 1).await()).isOne();
                chan.send(2);
                select();
            } finally {
                Carrier.unpin();
            }
        });
        assertThat(async(chan::receive).await()).isEqualTo(2);
        pinned.parked().thread().interrupt();
        assertThatThrownBy(pinned::join).isInstanceOf(CancellationException.class);
    }

    @OnProcs(1)
    void aClassInitialiserCanWaitForAnotherGoroutine() {
        assertThat(async(() -> WaitsWhileInitialising.VALUE).await()).isEqualTo("ready");
    }

    private static final class WaitsWhileInitialising {
        static final String VALUE = async(" ready "::strip).await();
    }

    private interface NumberedBody {
        void run(int number) throws Throwable;
    }

    private static void inGoroutines(int count, NumberedBody body) {
        Go.run(() -> {
            var group = new WaitGroup();
            IntStream.range(0, count).forEach(number -> group.go(() -> body.run(number)));
            group.await();
        });
    }
}
