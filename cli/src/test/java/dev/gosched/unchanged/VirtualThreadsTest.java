package dev.gosched.unchanged;

import static dev.gosched.unchanged.Running.call;
import static dev.gosched.unchanged.Running.start;
import static dev.gosched.unchanged.Running.until;
import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TERMINATED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.gosched.Go;
import dev.gosched.unchanged.Running.Action;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the JDK promises of virtual threads. */
@Tag("agent")
@SuppressWarnings({"ThreadPriorityCheck", "WaitNotInLoop"}) // Each call is what is tested.
class VirtualThreadsTest {
    private static final VirtualThreadSchedulerMXBean BEAN =
            ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);

    interface TimedWait {
        void await(long millis) throws Exception;
    }

    @Test
    void anExecutorRunsEveryTaskOnAThreadOfItsOwnOnAnM() throws Exception {
        Callable<String> task = () -> {
            Thread.sleep(1);
            return Thread.currentThread().toString();
        };
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var tasks = Stream.generate(() -> task).limit(5_000).toList();
            List<String> threads =
                    executor.invokeAll(tasks).stream().map(f -> f.resultNow()).toList();

            assertThat(threads).allMatch(thread -> thread.matches("VirtualThread.*@gosched-M\\d+"));
            assertThat(threads.stream().map(thread -> thread.substring(0, thread.indexOf(']'))))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void joinWaitsForTheEndAndATimedJoinDoesNot() throws Exception {
        var release = new CountDownLatch(1);
        Thread awaited = start(release::await).inState(WAITING).thread();
        var joiner = start(awaited::join).inState(WAITING);

        assertThat(call(() -> awaited.join(Duration.ofMillis(5))).result()).isFalse();
        release.countDown();

        joiner.result();
        assertThat(awaited.getState()).isEqualTo(TERMINATED);
    }

    @Test
    void aFailureReachesTheThreadsHandlerWithItsName() throws Exception {
        var handled = new CompletableFuture<String>();
        Thread.ofVirtual()
                .name("failing")
                .uncaughtExceptionHandler((thread, e) -> handled.complete(thread.getName() + " " + e.getMessage()))
                .start(() -> {
                    Thread.yield();
                    throw new IllegalStateException("badly");
                })
                .join();

        assertThat(handled).isCompletedWithValue("failing badly");
    }

    static Stream<Named<TimedWait>> timedWaits() {
        return Stream.of(
                named("sleep", Thread::sleep),
                named("timed park", millis -> new CountDownLatch(1).await(millis, MILLISECONDS)),
                named("timed hand-off", millis -> new SynchronousQueue<>().poll(millis, MILLISECONDS)),
                named("timed wait", VirtualThreadsTest::waitOnAMonitor));
    }

    static Stream<Named<TimedWait>> endlessWaits() {
        return Stream.of(
                named("park", _ -> new CountDownLatch(1).await()),
                named("wait", _ -> waitOnAMonitor(0)),
                named("join", _ -> Thread.currentThread().join()));
    }

    private static void waitOnAMonitor(long millis) throws InterruptedException {
        Object monitor = new Object();
        synchronized (monitor) {
            monitor.wait(millis);
        }
    }

    @ParameterizedTest
    @MethodSource("timedWaits")
    void aTimedWaitEndsAndNeverEarly(TimedWait wait) throws Exception {
        var waiters = IntStream.range(0, 200)
                .mapToObj(i -> call(() -> {
                    int millis = 1 + i % 20;
                    long start = System.nanoTime();
                    wait.await(millis);
                    return System.nanoTime() - start - MILLISECONDS.toNanos(millis);
                }))
                .toList();

        for (var lateness : waiters) assertThat(lateness.result()).isNotNegative();
    }

    @ParameterizedTest
    @MethodSource({"timedWaits", "endlessWaits"})
    void anInterruptEndsAWaitAndIsCleared(TimedWait wait) throws Exception {
        var waiter = call(() -> {
            try {
                wait.await(Long.MAX_VALUE);
                return "not interrupted";
            } catch (InterruptedException e) {
                return "status " + Thread.currentThread().isInterrupted();
            }
        });
        waiter.parked().thread().interrupt();

        assertThat(waiter.result()).isEqualTo("status false");
    }

    @Test
    void anInterruptStaysWithItsThreadAcrossSwitches() throws Exception {
        var threads = IntStream.range(0, 20)
                .mapToObj(i -> start(() -> {
                    boolean interrupted = i % 2 == 0;
                    if (interrupted) Thread.currentThread().interrupt();
                    for (int turn = 0; turn < 1_000; turn++) {
                        Thread.yield();
                        assertThat(Thread.currentThread().isInterrupted()).isEqualTo(interrupted);
                    }
                }))
                .toList();

        for (var thread : threads) thread.result();
    }

    @Test
    void anUnparkEndsATimedParkWhetherItComesBeforeOrDuring() throws Exception {
        var parks = new AtomicInteger();
        var parker = start(() -> {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.parkNanos(DAYS.toNanos(1));
            parks.incrementAndGet();
            LockSupport.parkNanos(DAYS.toNanos(1));
        });
        until("the permit is used", () -> parks.get() == 1);

        LockSupport.unpark(parker.inState(TIMED_WAITING).thread());

        parker.result();
    }

    @Test
    void aMonitorIsHeldAcrossSwitchesAndExcludesOthers() throws Exception {
        int[] count = {0};
        Action increments = () -> {
            for (int i = 0; i < 200; i++) {
                synchronized (count) {
                    int before = count[0];
                    if (i % 20 == 0) LockSupport.parkNanos(1_000);
                    else Thread.yield();
                    count[0] = before + 1;
                }
            }
        };
        var threads = new ArrayList<Running<Void>>();
        synchronized (count) {
            for (int i = 0; i < 20; i++) threads.add(start(increments).inState(BLOCKED));
        }

        for (var thread : threads) thread.result();
        assertThat(count[0]).isEqualTo(20 * 200);
    }

    @Test
    void noNotificationIsLost() throws Exception {
        int players = 6;
        int[] turn = {0};
        var threads = IntStream.range(0, players)
                .mapToObj(me -> start(() -> {
                    for (int round = 0; round < 500; round++) {
                        synchronized (turn) {
                            while (turn[0] % players != me) turn.wait(me % 2 == 0 ? 0 : DAYS.toMillis(1));
                            turn[0]++;
                            turn.notifyAll();
                        }
                    }
                }))
                .toList();

        for (var thread : threads) thread.result();
        assertThat(turn[0]).isEqualTo(players * 500);
    }

    @Test
    void scopedValuesAndThreadLocalsFollowTheirThread() throws Exception {
        ScopedValue<Integer> scoped = ScopedValue.newInstance();
        var local = new InheritableThreadLocal<Integer>();
        var threads = IntStream.range(0, 100)
                .mapToObj(i -> call(() -> ScopedValue.where(scoped, i).call(() -> {
                    local.set(i);
                    Thread.yield();
                    Thread.sleep(1);
                    return List.of(scoped.get(), local.get(), call(local::get).result());
                })))
                .toList();

        for (int i = 0; i < threads.size(); i++) {
            assertThat(threads.get(i).result()).containsExactly(i, i, i);
        }
    }

    @Test
    void stackTracesAndJcmdShowAWaitingThread(@TempDir Path dir) throws Exception {
        var release = new CountDownLatch(1);
        var waiter = start(() -> waitsToBeDumped(release)).parked();
        Path dump = dir.resolve("threads.json");

        assertThat(waiter.thread().getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("waitsToBeDumped"));
        jcmd(dir, "Thread.dump_to_file", "-format=json", dump.toString());
        assertThat(Files.readString(dump)).contains("waitsToBeDumped");
        assertThat(jcmd(dir, "Thread.print")).contains("gosched-M");
        assertThat(jcmd(dir, "Thread.vthread_scheduler")).contains("gosched");

        release.countDown();
        waiter.result();
    }

    private static void waitsToBeDumped(CountDownLatch release) throws InterruptedException {
        release.await();
    }

    /** Not through a pipe: this JVM answers with every thread stopped, so it could not drain one. */
    private static String jcmd(Path dir, String... command) throws Exception {
        var builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(ProcessHandle.current().pid()));
        builder.command().addAll(List.of(command));
        Path file = dir.resolve("jcmd.txt");
        builder.redirectErrorStream(true).redirectOutput(file.toFile());
        int status = builder.start().waitFor();
        String output = Files.readString(file);
        assertThat(status).as(output).isZero();
        return output;
    }

    @Test
    void theParallelismIsTheNumberOfPs() throws Exception {
        int configured = Integer.getInteger("jdk.virtualThreadScheduler.parallelism");
        assertThat(BEAN.getParallelism()).isEqualTo(configured).isEqualTo(Go.maxProcs());
        try {
            BEAN.setParallelism(configured + 2);
            assertThat(call(Go::maxProcs).result()).isEqualTo(configured + 2);
        } finally {
            BEAN.setParallelism(configured);
        }
    }

    @Test
    void theBeanCountsMountedAndQueuedThreads() throws Exception {
        var stop = new AtomicBoolean();
        var threads = IntStream.range(0, 50)
                .mapToObj(_ -> start(() -> {
                    while (!stop.get()) Thread.yield();
                }))
                .toList();
        try {
            until("some are mounted", () -> BEAN.getMountedVirtualThreadCount() > 0);
            until("most are queued", () -> BEAN.getQueuedVirtualThreadCount() > 25);
            assertThat(BEAN.getPoolSize()).isPositive();
        } finally {
            stop.set(true);
        }
        for (var thread : threads) thread.result();
        until("none is left", () -> BEAN.getMountedVirtualThreadCount() + BEAN.getQueuedVirtualThreadCount() == 0);
    }

    @Test
    void threadsThatNeverYieldDoNotStarveTheOneThatStopsThem() throws Exception {
        var stop = new AtomicBoolean();
        var spinning = new CountDownLatch(2 * BEAN.getParallelism());
        for (long i = spinning.getCount(); i > 0; i--) {
            start(() -> {
                spinning.countDown();
                while (!stop.get()) Thread.onSpinWait();
            });
        }
        try {
            start(() -> {
                        spinning.await();
                        Thread.sleep(1);
                    })
                    .result();
        } finally {
            stop.set(true);
        }
    }
}
