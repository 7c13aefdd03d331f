package dev.gosched.testkit;

import static dev.gosched.Go.go;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gosched.Body;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whatever a test starts belongs to its simulation, or fails at once. */
@SuppressWarnings("FutureReturnValueIgnored")
class JdkThreadsTest {
    private static final Simulation SEEDS = Simulation.ofSeeds(30);
    private static final ForkJoinPool KEPT_COMMON_POOL = ForkJoinPool.commonPool();

    @Test
    void aPlatformThreadKeepsItsIdentityAndItsLifeCycle() {
        SEEDS.run(() -> {
            var inherited = new InheritableThreadLocal<String>();
            inherited.set("from the parent");
            var thread = new Thread("worker") {
                @Override
                public void run() {
                    assertThat(Thread.currentThread()).isSameAs(this);
                    assertThat(inherited.get()).isEqualTo("from the parent");
                    LockSupport.park();
                    assertThatThrownBy(() -> Thread.sleep(Duration.ofDays(1))).isInstanceOf(InterruptedException.class);
                }
            };
            thread.start();
            Simulation.awaitIdle();
            assertThat(thread.getState()).isEqualTo(Thread.State.WAITING);
            assertThatThrownBy(thread::start).isInstanceOf(IllegalThreadStateException.class);
            LockSupport.unpark(thread);
            assertThat(thread.join(Duration.ofHours(1))).isFalse();
            assertThat(thread.getState()).isEqualTo(Thread.State.TIMED_WAITING);
            thread.interrupt();
            thread.join();
            assertThat(thread.isAlive()).isFalse();
        });
    }

    @Test
    void whatAThreadThrowsFailsTheSeedUnlessItHasAHandler() {
        var thrown = new IllegalStateException("broken");
        Runnable throwing = () -> {
            throw thrown;
        };
        assertThat(Failures.of(() -> new Thread(throwing).start())).hasCause(thrown);
        SEEDS.run(() -> {
            var handled = new CompletableFuture<Throwable>();
            Thread.ofPlatform()
                    .uncaughtExceptionHandler((_, e) -> handled.complete(e))
                    .start(throwing);
            assertThat(handled.join()).isSameAs(thrown);
        });
    }

    @Test
    void aPoolThatIsNotShutDownIsLeftBehindButADaemonIsEnded() {
        assertThat(Failures.of(() -> Executors.newFixedThreadPool(1).execute(() -> {})))
                .hasMessageContainingAll("left goroutines behind", "\"pool-", "ThreadPoolExecutor.getTask");
        List<Thread> daemons = new ArrayList<>();
        SEEDS.run(() -> {
            var pool =
                    Executors.newFixedThreadPool(1, Thread.ofPlatform().daemon().factory());
            daemons.add(pool.submit(Thread::currentThread).get());
        });
        assertThat(daemons).hasSize(30).allMatch(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    @Test
    void aDaemonThatCatchesEverythingDoesNotReachTheNextSeed() {
        Simulation.ofSeeds(3).run(() -> {
            var ticks = new AtomicInteger();
            Thread.ofPlatform().daemon().start(() -> {
                while (true) {
                    try {
                        Thread.sleep(Duration.ofMinutes(2));
                        ticks.incrementAndGet();
                    } catch (Throwable ignored) {
                        // As a careless service loop does.
                    }
                }
            });
            Thread.sleep(Duration.ofMinutes(5));
            assertThat(ticks).hasValue(2);
        });
    }

    @Test
    void everyKindOfPoolRunsItsTasksInside() {
        SEEDS.run(() -> {
            int seed = Simulation.seed();
            for (ExecutorService pool : List.of(
                    Executors.newCachedThreadPool(),
                    Executors.newSingleThreadExecutor(),
                    Executors.newScheduledThreadPool(2),
                    Executors.newWorkStealingPool(2),
                    Executors.newThreadPerTaskExecutor(Thread.ofPlatform().factory()),
                    KEPT_COMMON_POOL)) {
                try (pool) {
                    assertThat(pool.submit(Simulation::seed).get(30, SECONDS)).isEqualTo(seed);
                }
            }
            assertThat(CompletableFuture.supplyAsync(Simulation::seed)
                            .thenApplyAsync(same -> same + Simulation.seed())
                            .join())
                    .isEqualTo(2 * seed);
            assertThat(IntStream.range(0, 100)
                            .parallel()
                            .map(_ -> Simulation.seed())
                            .sum())
                    .isEqualTo(100 * seed);
            assertThat(new Fibonacci(7).invoke()).isEqualTo(13);
        });
    }

    @Test
    void aParallelStreamRunsInManyOrdersAndEachReplays() {
        Set<List<Integer>> orders = new HashSet<>();
        for (int seed = 1; seed <= 10; seed++) {
            Set<List<Integer>> repeats = new HashSet<>();
            for (int i = 0; i < 3; i++) {
                Simulation.ofSeed(seed).run(() -> {
                    var order = new ConcurrentLinkedQueue<Integer>();
                    IntStream.range(0, 12).parallel().forEach(item -> order.add(item));
                    repeats.add(List.copyOf(order));
                });
            }
            assertThat(repeats).hasSize(1);
            orders.addAll(repeats);
        }
        assertThat(orders).hasSizeGreaterThan(5);
    }

    @Test
    void aPoolFromOutsideIsRefusedWhetherOrNotItHasThreads() throws Exception {
        try (var pool = Executors.newFixedThreadPool(1)) {
            Body use = () -> pool.submit(() -> {}).get();
            SimulationFailure unused = Failures.of(use);
            pool.submit(() -> {}).get();
            assertThat(Failures.of(use))
                    .hasMessage(unused.getMessage())
                    .hasMessageContainingAll("JdkThreadsTest.java:", "ThreadPoolExecutor that was made outside");
        }
    }

    @Test
    void aThreadFromOutsideCannotBeJoined() {
        Thread outsider = Thread.currentThread();
        assertThat(Failures.of(() -> outsider.join(1))).hasMessageContainingAll("JdkThreadsTest.java:", "cannot join");
    }

    @Test
    void aThreadThatAClassInitialiserStartsOutlivesTheSimulation() throws Exception {
        SEEDS.run(() -> assertThat(Service.POOL).isNotNull());
        try (var pool = Service.POOL) {
            assertThat(pool.submit(() -> "alive").get()).isEqualTo("alive");
        }
    }

    @Test
    void timeWaitsForALockThatAnOutsideThreadHolds() throws InterruptedException {
        var lock = new ReentrantLock();
        var held = new CountDownLatch(1);
        Thread outsider = Thread.ofPlatform().start(() -> {
            lock.lock();
            try {
                held.countDown();
                while (!lock.hasQueuedThreads()) Thread.onSpinWait();
            } finally {
                lock.unlock();
            }
        });
        held.await();
        Simulation.ofSeed(1).run(() -> {
            assertThat(lock.tryLock(1, HOURS)).isTrue();
            lock.unlock();
        });
        outsider.join();
    }

    @Test
    void monitorsInsideTheJdkStillWork() {
        SEEDS.run(() -> {
            var map = new ConcurrentHashMap<String, Integer>();
            var made = new AtomicInteger();
            var out = new PipedOutputStream();
            var in = new PipedInputStream(out);
            go(() -> {
                out.write(map.computeIfAbsent("key", _ -> made.incrementAndGet()));
                out.close();
            });
            assertThat(map.computeIfAbsent("key", _ -> made.incrementAndGet())).isOne();
            assertThat(in.read()).isOne();
        });
    }

    @Test
    @SuppressWarnings("WaitNotInLoop")
    void aWaiterThatIsBothNotifiedAndInterruptedLosesNeither() {
        SEEDS.run(() -> {
            var monitor = new Object();
            var interrupted = new AtomicBoolean();
            Thread waiter = Thread.ofPlatform().start(() -> {
                synchronized (monitor) {
                    try {
                        monitor.wait();
                    } catch (InterruptedException e) {
                        throw new AssertionError("the notification was lost", e);
                    }
                    interrupted.set(Thread.interrupted());
                }
            });
            Simulation.awaitIdle();
            synchronized (monitor) {
                monitor.notify();
                waiter.interrupt();
            }
            waiter.join();
            assertThat(interrupted).isTrue();
        });
    }

    private static final class Service {
        static final ExecutorService POOL = Executors.newFixedThreadPool(1);

        static {
            POOL.execute(() -> {});
        }
    }

    private static final class Fibonacci extends RecursiveTask<Integer> {
        private final int n;

        Fibonacci(int n) {
            this.n = n;
        }

        @Override
        protected Integer compute() {
            if (n < 2) return n;
            var other = new Fibonacci(n - 1).fork();
            return new Fibonacci(n - 2).compute() + other.join();
        }
    }
}
