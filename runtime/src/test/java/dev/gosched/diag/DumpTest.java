package dev.gosched.diag;

import static dev.gosched.Go.go;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Body;
import dev.gosched.Chan;
import dev.gosched.Go;
import dev.gosched.diag.GoroutineInfo.State;
import dev.gosched.internal.Assembly;
import dev.gosched.sync.Mutex;
import dev.gosched.testing.Await;
import dev.gosched.testing.ChildJvm;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DumpTest {
    @Test
    void eachWaitHasItsReasonTimeAndOrigin() throws Exception {
        Object monitor = new Object();
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Map<String, Body> waits = Map.of(
                    "chan receive", () -> Chan.unbuffered().receive(),
                    "chan send", () -> Chan.unbuffered().send(1),
                    "sleep", () -> Thread.sleep(Duration.ofHours(1)),
                    "IO wait", () -> server.accept(),
                    "semacquire", () -> new CountDownLatch(1).await(),
                    "Object.wait",
                            () -> {
                                synchronized (monitor) {
                                    while (true) monitor.wait();
                                }
                            });
            Go.run(() -> {
                waits.forEach((reason, body) -> go(() -> {
                    Thread.currentThread().setName(reason);
                    body.run();
                }));
                for (String reason : waits.keySet()) {
                    Await.until(
                            reason,
                            () -> named(reason).stream()
                                    .anyMatch(g -> g.waitReason().equals(reason)
                                            && g.waited().toMillis() >= 50));
                    GoroutineInfo g = named(reason).getFirst();
                    assertThat(g.state()).isEqualTo(State.WAITING);
                    assertThat(g.origin().getMethodName()).startsWith("lambda$eachWaitHasItsReason");
                    assertThat(g.stack())
                            .noneMatch(frame -> frame.getClassName().contains(".internal.sched."));
                }
                Thread.currentThread().setName("the caller");
                assertThat(named("the caller")).map(GoroutineInfo::state).containsExactly(State.RUNNING);
            });
            Await.until("the socket is free", () -> named("IO wait").isEmpty());
        }
    }

    @Test
    void equalStacksAreGroupedAndNamesStayOnTheirLine() {
        Go.run(() -> {
            Chan<Integer> never = Chan.unbuffered();
            for (int i = 0; i < 2000; i++) {
                go(() -> {
                    Thread.currentThread().setName("a\nb\033[2J");
                    never.receive();
                });
            }
            Await.until("all wait", () -> Diagnostics.dumpText().contains("2,000 goroutines [chan receive, "));
            assertThat(Diagnostics.dumpText())
                    .containsOnlyOnce("2,000 goroutines [")
                    .contains("\"a?b?[2J\"")
                    .doesNotContain("\033");
        });
    }

    @Test
    void queuedGoroutinesAreRunnableWhetherOrNotTheyHaveStarted() {
        ChildJvm.of(Queued.class)
                .flags("-Dgosched.procs=1", "-Dgosched.sysmon=false")
                .run()
                .succeeded();
    }

    @Test
    void theDumpNamesEachLockCycleAndNoOtherWait() {
        String dump = ChildJvm.of(Cycles.class).run().succeeded();
        assertThat(dump.split("lock cycle:")).hasSize(1 + 4);
        assertThat(dump)
                .containsPattern(
                        cycle("monitors", "the monitor of java.lang.Object", "the monitor of java.lang.Object"))
                .containsPattern(cycle("locks", "ReentrantLock", "ReentrantLock"))
                .containsPattern(cycle("mixed", "Mutex", "the monitor of java.lang.Object"))
                .containsPattern(
                        "thread \"platform 2\" waits for the monitor .*, held by goroutine \\d+ \"platform 1\"")
                .doesNotContain("\"bystander\" waits");
    }

    private static String cycle(String name, String first, String second) {
        return "goroutine \\d+ \"%1$s 1\" waits for %2$s@\\w+, held by goroutine \\d+ \"%1$s 2\"\n\tgoroutine \\d+ \"%1$s 2\" waits for %3$s@\\w+, held by goroutine \\d+ \"%1$s 1\""
                .formatted(name, first, second);
    }

    private static List<GoroutineInfo> named(String name) {
        return Diagnostics.dump().stream().filter(g -> g.name().equals(name)).toList();
    }

    static final class Queued {
        public static void main(String[] args) {
            Go.run(() -> {
                Chan<Integer> wake = Chan.unbuffered();
                Await.parkedBody(wake::receive);
                wake.send(1);
                for (int i = 0; i < 1000; i++) go(() -> {});
                List<GoroutineInfo> dump = Diagnostics.dump();
                assertThat(dump).hasSize(1002);
                assertThat(dump).filteredOn(g -> g.state() == State.RUNNABLE).hasSize(1001);
                assertThat(dump).filteredOn(g -> g.stack().isEmpty()).hasSize(1000);
            });
        }
    }

    /** Plain virtual threads that take two locks in opposite order. */
    static final class Cycles {
        public static void main(String[] args) {
            Assembly.startAsJdkDefault();
            Consumer<Runnable> contested = holding(new ReentrantLock());
            deadlock("monitors", Thread.ofVirtual(), monitor(), monitor());
            deadlock("locks", Thread.ofVirtual(), contested, holding(new ReentrantLock()));
            deadlock("mixed", Thread.ofVirtual(), monitor(), holding(new Mutex()));
            deadlock("platform", Thread.ofPlatform().daemon(), monitor(), holding(new ReentrantLock()));
            Await.until("all are stuck", () -> Diagnostics.dumpText().split("lock cycle:").length > 4);
            Await.parked(Thread.ofVirtual().name("bystander").start(() -> contested.accept(() -> {})));
            System.out.print(Diagnostics.dumpText());
        }

        private static void deadlock(String name, Thread.Builder other, Consumer<Runnable> a, Consumer<Runnable> b) {
            var bothHoldOne = new Phaser(2);
            Thread.ofVirtual().name(name + " 1").start(() -> nest(a, b, bothHoldOne));
            other.name(name + " 2").start(() -> nest(b, a, bothHoldOne));
        }

        private static void nest(Consumer<Runnable> outer, Consumer<Runnable> inner, Phaser between) {
            outer.accept(() -> {
                between.arriveAndAwaitAdvance();
                inner.accept(() -> {});
            });
        }

        private static Consumer<Runnable> monitor() {
            Object monitor = new Object();
            return action -> {
                synchronized (monitor) {
                    action.run();
                }
            };
        }

        private static Consumer<Runnable> holding(Lock lock) {
            return action -> {
                lock.lock();
                try {
                    action.run();
                } finally {
                    lock.unlock();
                }
            };
        }
    }
}
