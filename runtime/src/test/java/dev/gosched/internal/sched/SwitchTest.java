package dev.gosched.internal.sched;

import static dev.gosched.Go.async;
import static dev.gosched.Go.go;
import static dev.gosched.Go.select;
import static dev.gosched.Go.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.OwnScheduler;
import dev.gosched.testing.ThreadKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where our way of switching meets the JDK's. */
class SwitchTest {
    /** The JDK submits a queued thread once more after taking its stack trace. */
    @Test
    void aGoroutineThatIsQueuedTwiceByAStackTraceRunsOnce() {
        new OwnScheduler(1).run(() -> {
            var thread = new AtomicReference<Thread>();
            var steps = new AtomicInteger();
            Chan<Integer> chan = Chan.unbuffered();
            Task<Integer> task = async(() -> {
                thread.set(Thread.currentThread());
                yieldInAKnownPlace();
                steps.incrementAndGet();
                return chan.receive();
            });
            yieldNow();
            assertThat(thread.get().getStackTrace())
                    .extracting(StackTraceElement::getMethodName)
                    .contains("yieldInAKnownPlace");
            for (int i = 0; i < 3; i++) yieldNow();
            assertThat(task.isDone()).isFalse();
            chan.send(7);
            assertThat(task.await()).isEqualTo(7);
            assertThat(steps).hasValue(1);
        });
    }

    private static void yieldInAKnownPlace() {
        yieldNow();
    }

    @OnProcs
    void stackTracesTakenDuringHandOffsLoseNoWakeUp() {
        Chan<Integer> chan = Chan.unbuffered();
        var stop = new AtomicBoolean();
        var sender = ThreadKind.GOROUTINE.call(() -> {
            int sent = 0;
            while (!stop.get()) chan.send(sent++);
            chan.close();
            return sent;
        });
        var receiver = ThreadKind.GOROUTINE.call(() -> {
            int received = 0;
            for (int value : chan) {
                if (value == received) received++;
                if (value % 5 == 0) yieldNow();
            }
            return received;
        });
        for (int i = 0; i < 200; i++)
            assertThat((i % 2 == 0 ? sender : receiver).thread().getStackTrace())
                    .isNotNull();
        stop.set(true);
        assertThat(receiver.join()).isEqualTo(sender.join());
    }

    /** The optimising compiler has cached the current thread across a switch, and dropped stores before one. */
    @OnProcs
    void compiledCodeKeepsItsThreadAndItsStoresAcrossSwitches() {
        int rounds = 50_000;
        Chan<int[]> chan = Chan.unbuffered();
        Go.run(() -> {
            go(() -> {
                for (int i = 0; i < rounds; i++) chan.send(new int[] {i});
            });
            Thread self = Thread.currentThread();
            int wrong = 0;
            for (int i = 0; i < rounds; i++) {
                if (chan.receive()[0] != i
                        || Thread.currentThread() != self
                        || Machine.own().mounted().thread() != self) wrong++;
            }
            assertThat(wrong).isZero();
        });
    }

    /** {@code Thread.sleep} leaves a permit behind, and an interrupt wakes only a thread that has none. */
    @OnProcs
    void anInterruptWakesAWaitThatFollowsAJdkSleep() {
        var slept = new CompletableFuture<Void>();
        var waiter = ThreadKind.GOROUTINE.start(() -> {
            Thread.sleep(1);
            slept.complete(null);
            select();
        });
        slept.join();
        waiter.parked().thread().interrupt();
        assertThatThrownBy(waiter::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void aGoroutinesInterruptStatusIsOnItsMOnlyWhileItRuns() {
        var machine = new AtomicReference<Machine>();
        new OwnScheduler(1).run(() -> {
            machine.set(Machine.own());
            Thread.currentThread().interrupt();
            var otherSawIt = new AtomicBoolean(true);
            go(() -> otherSawIt.set(Machine.own().isInterrupted()));
            yieldNow();
            assertThat(otherSawIt).isFalse();
            assertThat(Machine.own().isInterrupted()).isTrue();
        });
        Await.until("the idle M is not interrupted", () -> !machine.get().isInterrupted());
    }

    @OnProcs
    void aGoroutineMayArriveOneWayAndLeaveTheOther() {
        assertThat(MixedSwitches.mix()).isEqualTo(MixedSwitches.TOTAL);
    }

    /** Once an agent is loaded, a mount that the JVM sees begin and never end stalls every virtual thread. */
    @Test
    void mixedSwitchesStallNothingUnderAnAgent(@TempDir Path directory) throws IOException {
        var manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", MixedSwitches.class.getName());
        Path agent = directory.resolve("agent.jar");
        new JarOutputStream(Files.newOutputStream(agent), manifest).close();
        assertThat(ChildJvm.of(MixedSwitches.class)
                        .flags("-javaagent:" + agent)
                        .run()
                        .succeeded())
                .isEqualTo(Integer.toString(MixedSwitches.TOTAL));
    }

    public static final class MixedSwitches {
        private static final int GOROUTINES = 4;
        private static final int ROUNDS = 50;
        static final int TOTAL = GOROUTINES * ROUNDS;

        private MixedSwitches() {}

        public static void premain(String options) {}

        public static void main(String[] args) {
            int total = mix();
            // A stack trace waits for every mount that is in progress.
            var plain = ThreadKind.VIRTUAL.call(Chan.unbuffered()::receive).parked();
            if (plain.thread().getStackTrace().length > 0) System.out.println(total);
        }

        static int mix() {
            var monitor = new Object();
            int[] total = {0};
            Go.run(() -> {
                var group = new WaitGroup();
                for (int i = 0; i < GOROUTINES; i++) {
                    group.go(() -> {
                        for (int round = 0; round < ROUNDS; round++) {
                            Task<Integer> interrupted = Await.parkedTask(() -> select());
                            interrupted.cancel();
                            select(interrupted.onDone());
                            synchronized (monitor) {
                                yieldNow();
                                total[0]++;
                            }
                        }
                    });
                }
                group.await();
            });
            return total[0];
        }
    }

    /** The JDK's pollers are virtual threads, which would inherit the scheduler of whoever first waits for a socket. */
    @Test
    void theFirstSocketWaitLeavesNoGoroutineBehind() {
        assertThat(ChildJvm.of(FirstSocketWait.class).run().succeeded()).isEqualTo("1");
    }

    static final class FirstSocketWait {
        public static void main(String[] args) {
            Go.run(() -> {
                try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    server.setSoTimeout(5);
                    server.accept().close();
                } catch (SocketTimeoutException expected) {
                    System.out.println(Go.goroutineCount());
                }
            });
        }
    }
}
