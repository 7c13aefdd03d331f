package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.Habit.YIELDING;
import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import dev.gosched.Go;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Goroutines that cooperate starve nobody. Some of this runs with no sysmon, which would hide a fault. */
class FairnessTest {
    private volatile boolean stopped;

    @AfterEach
    void stopSpinners() {
        stopped = true;
    }

    @Test
    void noPStaysIdleWhileBusyGoroutinesAreStartedAsMsPark() {
        int procs = 4;
        new OwnScheduler(procs).run(() -> {
            for (int round = 0; round < 50; round++) {
                var arrived = new AtomicInteger();
                var group = new WaitGroup();
                Body meet = () -> {
                    arrived.incrementAndGet();
                    while (arrived.get() < procs && !stopped) Thread.onSpinWait();
                };
                for (int i = 1; i < procs; i++) group.go(meet);
                meet.run();
                group.await();
            }
        });
    }

    @Test
    void blockingHandsThePOffByItself() {
        new OwnScheduler(1).run(() -> {
            var ran = new CountDownLatch(1);
            Go.go(ran::countDown);
            Go.blocking(() -> HandOffTest.pinned(ran::await));
            assertThat(Machine.own().processor()).isNotNull();
        });
    }

    @OnProcs({1, 2})
    void aSocketsReaderRunsWhileEveryPIsBusy(int procs) throws Exception {
        for (Herd.Habit habit : new Herd.Habit[] {YIELDING, Herd.Habit.CALL_FREE_LOOP}) {
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    var client = new Socket(server.getInetAddress(), server.getLocalPort());
                    var peer = server.accept()) {
                var read = Await.parkedTask(() -> client.getInputStream().read());
                try (var _ = Herd.of(procs, habit)) {
                    peer.getOutputStream().write(7);
                    Await.until("the byte is read", read::isDone);
                }
                assertThat(read.await()).isEqualTo(7);
            }
        }
    }

    @OnProcs({1, 2})
    @SuppressWarnings("ThreadPriorityCheck")
    void thousandsThatYieldWhileTheyWaitForAFewConnectionsAllGetOne() {
        Queue<Integer> pool = new ConcurrentLinkedQueue<>();
        for (int i = 0; i < 50; i++) pool.add(i);
        var served = new AtomicInteger();
        for (int i = 0; i < 2_000; i++) {
            Go.go(() -> {
                Integer connection;
                while ((connection = pool.poll()) == null && !stopped) Thread.yield();
                if (connection == null) return;
                Thread.sleep(1);
                pool.add(connection);
                served.incrementAndGet();
            });
        }
        awaitSleeper(3);
        Await.until("all are served", () -> served.get() == 2_000);
        assertThat(pool).hasSize(50);
    }
}
