package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.Habit.CALL_FREE_LOOP;
import static dev.gosched.internal.sched.Herd.Habit.CHANNELS;
import static dev.gosched.internal.sched.Herd.Habit.YIELDING;
import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static dev.gosched.internal.sched.Herd.stats;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.internal.Assembly;
import dev.gosched.internal.jvm.ServiceThreads;
import dev.gosched.internal.scope.Scope;
import dev.gosched.sync.WaitGroup;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import dev.gosched.testing.OnProcs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** How many Ms and Ps there are, and what happens when there can be no more. */
@Tag("slow")
class LimitsTest {
    @Test
    void msStopAtTheCapAndAreReleasedWhenIdle() {
        ChildJvm.of(Burst.class)
                .flags("-Dgosched.maxThreads=" + Burst.CAP, "-Dgosched.idleTimeout=100ms")
                .run()
                .succeeded();
    }

    static final class Burst {
        static final int CAP = 40;
        static final int CALLS = 20_000;

        public static void main(String[] args) {
            var gate = new CountDownLatch(1);
            var entered = new AtomicInteger();
            WaitGroup calls = block(CALLS, entered, gate);
            Await.until("every M is blocked", () -> entered.get() >= CAP && stats().idleProcs() == Go.maxProcs());
            assertThat(entered).hasValue(CAP);
            assertThat(stats().threads()).isEqualTo(CAP);
            gate.countDown();
            calls.await();
            assertThat(entered).hasValue(CALLS);

            Await.until(
                    "all are released",
                    () -> stats().threads() == 0 && Scope.allFibers().isEmpty());
            awaitSleeper(1);
        }
    }

    @Test
    void atTheCapHogsShareThePsAndThoseThatCanGiveUpTheirMs() {
        ChildJvm.of(HogsAtTheCap.class).flags("-Dgosched.maxThreads=3").run().succeeded();
    }

    static final class HogsAtTheCap {
        public static void main(String[] args) {
            for (int procs : new int[] {1, 8}) {
                Go.setMaxProcs(procs);
                try (var herd = Herd.of(3, CALL_FREE_LOOP)) {
                    for (int i = 0; i < 3; i++) herd.awaitProgressOfEach();
                    Go.setMaxProcs(2);
                    herd.awaitProgressOfEach();
                }
                Go.setMaxProcs(procs);
                try (var herd = Herd.of(6, CHANNELS)) {
                    awaitSleeper(3);
                    herd.awaitProgressOfEach();
                }
            }
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void workWaitsWhileTheOsRefusesThreads() {
        String out = ChildJvm.of(Refused.class)
                .flags("-Xss1g", "-Xmx64m", "-Dgosched.procs=1")
                .run()
                .succeeded();
        assertThat(out).contains("Failed to start");
    }

    static final class Refused {
        public static void main(String[] args) throws IOException {
            awaitSleeper(1);
            refuseThreads();

            var gate = new CountDownLatch(1);
            var entered = new AtomicInteger();
            WaitGroup calls = block(10, entered, gate);
            Await.until("a thread is refused", () -> !ServiceThreads.canStart());
            assertThat(entered.get()).isLessThan(10);

            Libc.limitAddressSpace(Libc.UNLIMITED);
            Await.until("the rest have got Ms", () -> entered.get() == 10);
            gate.countDown();
            calls.await();

            // With idle Ms to spare, it is the freezer's threads that are refused. Some may exist already, since a cold
            // JVM can stretch any of the goroutines above into a preemption.

            refuseThreads();
            try (var _ = Herd.of(3, CALL_FREE_LOOP)) {
                awaitSleeper(20);

                Libc.limitAddressSpace(Libc.UNLIMITED);
                Await.until("hogs are frozen", () -> stats().frozen() == 2);
            }
        }

        /** Leaves room for anything but another thread's stack. */
        private static void refuseThreads() throws IOException {
            long kib = Long.parseLong(
                    Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmSize:\\s*(\\d+).*", "$1"));
            Libc.limitAddressSpace((kib << 10) + (768L << 20));
        }
    }

    @Test
    void theNumberOfPsFollowsTheCpuLimit() {
        assertThat(ChildJvm.of(Procs.class)
                        .flags("-XX:ActiveProcessorCount=3")
                        .run()
                        .succeeded())
                .isEqualTo("3 3");
    }

    static final class Procs {
        public static void main(String[] args) {
            int atStart = Go.maxProcs();
            Assembly.shared().processorSet().resizeTo(5); // as if the limit had been that, and has changed
            Await.until("it follows the limit", () -> {
                awaitSleeper(1);
                return Go.maxProcs() != 5;
            });
            System.out.println(atStart + " " + Go.maxProcs());
        }
    }

    @OnProcs(2)
    void resizingUnderLoadAndCollectionsLosesNothing() {
        var gate = new CountDownLatch(1);
        WaitGroup blocked = block(3, new AtomicInteger(), gate);
        try (var hogs = Herd.of(2, CALL_FREE_LOOP);
                var yielders = Herd.of(20, YIELDING)) {
            var collections = CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 5; i++) System.gc();
            });
            var random = new Random(1);
            for (int i = 0; i < 40 || !collections.isDone(); i++) {
                int procs = 1 + random.nextInt(4);
                if (i % 2 == 0) Go.setMaxProcs(procs);
                else Go.run(() -> Go.setMaxProcs(procs));
                assertThat(Go.maxProcs()).isEqualTo(procs);
            }
            hogs.awaitProgressOfEach();
            yielders.awaitProgressOfEach();
        } finally {
            gate.countDown();
        }
        blocked.await();
        Await.until("every P is idle", () -> stats().idleProcs() == Go.maxProcs());
    }

    @OnProcs({256, 1_024})
    void hundredsOfPsWork(int procs) {
        var gate = new CountDownLatch(1);
        var entered = new AtomicInteger();
        WaitGroup blocked = block(256, entered, gate);
        Chan<Integer> results = Chan.unbuffered();
        for (int i = 0; i < procs; i++) {
            Go.go(() -> {
                Go.sleep(Duration.ofMillis(1));
                results.send(1);
            });
        }
        for (int i = 0; i < procs; i++) results.receive();
        Await.until("all have an M", () -> entered.get() == 256);
        gate.countDown();
        blocked.await();
        Await.until("every P is idle", () -> stats().idleProcs() == procs);
    }

    /** Starts goroutines that each keep an M until the gate opens. */
    private static WaitGroup block(int count, AtomicInteger entered, CountDownLatch gate) {
        var group = new WaitGroup();
        for (int i = 0; i < count; i++) {
            group.go(() -> HandOffTest.pinned(() -> {
                entered.incrementAndGet();
                gate.await();
            }));
        }
        return group;
    }
}
