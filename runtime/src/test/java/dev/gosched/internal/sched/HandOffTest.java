package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static dev.gosched.internal.sched.Herd.stats;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.internal.jvm.threads.Carrier;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import dev.gosched.testing.OnProcs;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** An M that blocks loses its P, with no help from the code that blocks it. */
@EnabledOnOs(OS.LINUX)
class HandOffTest {
    private static volatile CompletableFuture<Boolean> initialiserGate = new CompletableFuture<>();

    @TempDir
    Path directory;

    @OnProcs({1, 4})
    void othersRunWhileEveryPIsInAFileRead(int procs) throws Throwable {
        Path fifo = Libc.makeFifo(directory.resolve("fifo"));
        try (var writer = new RandomAccessFile(fifo.toFile(), "rw");
                var reader = new FileInputStream(fifo.toFile())) {
            assertOthersRun(reader::read, () -> writer.write(new byte[procs]));
        }
    }

    @OnProcs({1, 4})
    void othersRunWhileEveryPIsInAForeignCall() throws Throwable {
        Path fifo = Libc.makeFifo(directory.resolve("fifo"));
        assertOthersRun(() -> Libc.openAndClose(fifo), () -> new RandomAccessFile(fifo.toFile(), "rw").close());
    }

    @OnProcs({1, 4})
    void othersRunWhileEveryPWaitsForAProcess() throws Throwable {
        Process[] cats = new Process[Go.maxProcs()];
        var next = new AtomicInteger();
        try {
            for (int i = 0; i < cats.length; i++) cats[i] = new ProcessBuilder("cat").start();
            assertOthersRun(
                    () -> {
                        Process cat = cats[next.getAndIncrement()];
                        assertThat(cat.getInputStream().read()).isEqualTo(-1);
                        assertThat(cat.waitFor()).isZero();
                    },
                    () -> {
                        for (Process cat : cats) cat.getOutputStream().close();
                    });
        } finally {
            for (Process cat : cats) {
                if (cat != null) cat.destroy();
            }
        }
    }

    @OnProcs({1, 4})
    void othersRunWhileEveryPWaitsForAClassInitialiser() throws Throwable {
        var gate = new CompletableFuture<Boolean>();
        initialiserGate = gate;
        try (var code = getClass().getResourceAsStream("HandOffTest$SlowToInitialise.class")) {
            var lookup = MethodHandles.lookup();
            Class<?> fresh = lookup.defineHiddenClass(
                            code.readAllBytes(), false, MethodHandles.Lookup.ClassOption.NESTMATE)
                    .lookupClass();
            assertOthersRun(() -> lookup.ensureInitialized(fresh), () -> gate.complete(true));
        }
    }

    static final class SlowToInitialise {
        static final boolean OPENED = initialiserGate.join();

        private SlowToInitialise() {}
    }

    @OnProcs({1, 4})
    void othersRunWhileEveryPIsInAPinnedWait() throws Throwable {
        Chan<Boolean> gate = Chan.buffered(Go.maxProcs());
        assertOthersRun(() -> pinned(gate::receive), () -> gate.trySend(true));
    }

    @Test
    void othersRunWhileEveryPIsResolvingAName() {
        Path hosts = Libc.makeFifo(directory.resolve("hosts"));
        ChildJvm.of(Resolver.class)
                .flags("-Djdk.net.hosts.file=" + hosts, "-Dgosched.procs=2")
                .run(hosts.toString())
                .succeeded();
    }

    /** With a hosts file the JDK asks no server, and opening this one waits for a writer. */
    static final class Resolver {
        public static void main(String[] args) throws Throwable {
            var names = new AtomicInteger();
            assertOthersRun(
                    () -> assertThatThrownBy(() -> InetAddress.getByName(names.incrementAndGet() + "-host.invalid"))
                            .isInstanceOf(UnknownHostException.class),
                    () -> new RandomAccessFile(args[0], "rw").close());
        }
    }

    @OnProcs({1, 4})
    void aLockGoesToItsUnmountedNextOwnerWhenPinnedWaitersFillEveryP(int procs) {
        var lock = new ReentrantLock(true);
        var passed = new AtomicInteger();
        Body pass = () -> {
            lock.lock();
            try {
                passed.incrementAndGet();
            } finally {
                lock.unlock();
            }
        };
        lock.lock();
        try {
            Await.parkedBody(pass);
            for (int i = 0; i < procs; i++) Go.go(() -> pinned(pass));
            Await.until("all are waiting", () -> lock.getQueueLength() == procs + 1);
        } finally {
            lock.unlock();
        }
        Await.until("all have had the lock", () -> passed.get() == procs + 1);
    }

    @OnProcs(2)
    void goroutinesThatLoopOnShortSystemCallsAllStartAndStop() {
        for (int micros : new int[] {10, 100, 1_000}) {
            var started = new AtomicInteger();
            var stopped = new AtomicBoolean();
            var group = new WaitGroup();
            for (int i = 0; i < 8; i++) {
                group.go(() -> {
                    started.incrementAndGet();
                    while (!stopped.get()) Libc.sleep(micros);
                });
            }
            try {
                Await.until("all have started", () -> started.get() == 8);
                awaitSleeper(3);
            } finally {
                stopped.set(true);
            }
            group.await();
        }
    }

    @Test
    void blockingKeepsTheCallsResultAndCheckedException() {
        Go.run(() -> {
            assertThat(Go.blocking(() -> 7)).isEqualTo(7);
            assertThatThrownBy(() -> Go.blocking(
                            () -> new FileInputStream(directory.resolve("none").toFile())))
                    .isInstanceOf(IOException.class);
        });
    }

    static void pinned(Body body) throws Throwable {
        Carrier.pin();
        try {
            body.run();
        } finally {
            Carrier.unpin();
        }
    }

    /** The release is repeated until every goroutine is through. */
    private static void assertOthersRun(Body block, Body release) throws Throwable {
        int procs = Go.maxProcs();
        long handOffsBefore = stats().handOffs();
        var entered = new AtomicInteger();
        var escaped = new CountDownLatch(procs);
        var failure = new CompletableFuture<Throwable>();
        for (int i = 0; i < procs; i++) {
            Go.go(() -> {
                entered.incrementAndGet();
                try {
                    block.run();
                } catch (Throwable e) {
                    failure.complete(e);
                }
                escaped.countDown();
            });
        }
        try {
            Await.until("all are on their way in", () -> entered.get() == procs);
            awaitSleeper(3);
            Await.until("every P is idle", () -> stats().idleProcs() == procs);
            assertThat(stats().handOffs()).isGreaterThan(handOffsBefore);
            assertThat(escaped.getCount()).isEqualTo(procs);
        } finally {
            do release.run();
            while (!escaped.await(5, TimeUnit.MILLISECONDS));
        }
        assertThat(failure).isNotDone();
    }
}
