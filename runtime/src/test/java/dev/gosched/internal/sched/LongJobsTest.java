package dev.gosched.internal.sched;

import static dev.gosched.internal.sched.Herd.Habit.CALL_FREE_LOOP;
import static dev.gosched.internal.sched.Herd.awaitSleeper;
import static dev.gosched.internal.sched.Herd.stats;
import static dev.gosched.testing.InOwnJvm.SHORT_SLICE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gosched.Go;
import dev.gosched.Task;
import dev.gosched.internal.Assembly;
import dev.gosched.sync.Mutex;
import dev.gosched.testing.Await;
import dev.gosched.testing.InOwnJvm;
import dev.gosched.testing.OnProcs;
import dev.gosched.testing.ThreadKind;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Tag;

/** What other work sees while the real scheduler has more long jobs than Ps. */
@Tag("slow")
class LongJobsTest {
    private static final long MS = 1_000_000;

    private final AtomicInteger begun = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();

    @OnProcs(2)
    @InOwnJvm({"-Dgosched.slice=2ms", "-Xmx128m"})
    void aBurstInATightHeapHasFewJobsInProgress() {
        var most = new AtomicInteger();
        awaitSleeper(20);
        start(40, () -> {
                    most.accumulateAndGet(begun.incrementAndGet() - ended.get(), Math::max);
                    byte[][] workingSet = new byte[1024][16 << 10];
                    try {
                        compute(10 * MS);
                    } finally {
                        Reference.reachabilityFence(workingSet);
                    }
                    ended.incrementAndGet();
                })
                .forEach(Task::await);
        assertThat(most.get()).isLessThanOrEqualTo(6);
    }

    @OnProcs(1)
    @InOwnJvm(SHORT_SLICE)
    void lightWorkPassesABacklog() {
        int jobs = 2_000;
        start(jobs, () -> {
            compute(5 * MS);
            ended.incrementAndGet();
        });
        Await.until("the burst is in the backlog", () -> ended.get() > 20);
        // In order of arrival, the sleeper would start after the last job.
        awaitSleeper(10);
        assertThat(ended.get()).isLessThan(jobs / 2);
    }

    @OnProcs(1)
    void timersThatAreAlwaysDueDoNotStarveTheRing() {
        var stopped = new AtomicBoolean();
        List<Task<Boolean>> sleepers = start(200, () -> {
            begun.incrementAndGet();
            while (!stopped.get()) Go.sleep(Duration.ofNanos(1_000));
        });
        try (var yielders = Herd.of(3, Herd.Habit.YIELDING)) {
            Await.until("all sleepers have begun", () -> begun.get() == sleepers.size());
            for (int i = 0; i < 20; i++) yielders.awaitProgressOfEach();
        } finally {
            stopped.set(true);
        }
        sleepers.forEach(Task::await);
    }

    /** With a slice this long nothing counts as endless before the test ends, so the older job would keep the P. */
    @OnProcs(1)
    @InOwnJvm("-Dgosched.slice=5ms")
    void aPreemptedHolderOfALockGoesFirst() {
        var monitor = new Object();
        Consumer<Runnable> inMonitor = body -> {
            synchronized (monitor) {
                body.run();
            }
        };
        for (Consumer<Runnable> locked : List.of(inMonitor, under(new ReentrantLock()), under(new Mutex()))) {
            for (ThreadKind waiter : List.of(ThreadKind.PLATFORM, ThreadKind.ADOPTED)) holderGoesFirst(locked, waiter);
        }
    }

    private static void holderGoesFirst(Consumer<Runnable> locked, ThreadKind kind) {
        var stopped = new AtomicBoolean();
        var olderCpu = new AtomicLong();
        var holderCpu = new AtomicLong();
        Task<Boolean> older = start(1, () -> computeUntil(stopped, olderCpu)).getFirst();
        Await.until("the older job runs", () -> olderCpu.get() > 0);
        start(1, () -> locked.accept(() -> computeUntil(stopped, holderCpu)));
        Await.until("the holder is frozen", () -> holderCpu.get() > 0 && stats().frozen() == 1);

        var waiter = kind.start(() -> locked.accept(() -> {}));
        // Unless it is wanted, the younger job never gets more than an equal share.
        Await.until(
                "the holder has overtaken the older job",
                () -> holderCpu.get() > 2 * olderCpu.get() || olderCpu.get() > 1_000 * MS);
        assertThat(holderCpu.get()).as("for a %s waiter", kind).isGreaterThan(olderCpu.get());
        stopped.set(true);
        waiter.join();
        older.await();
    }

    @OnProcs(2)
    @InOwnJvm("-Dgosched.slice=10ms")
    void thousandsBehindAClassInitialiserTakeFewThreads() {
        start(3_000, SlowToInitialise::use).forEach(Task::await);
        assertThat(stats().threads()).isLessThanOrEqualTo(300);
    }

    private static final class SlowToInitialise {
        static {
            compute(300 * MS);
        }

        static void use() {}
    }

    @OnProcs(1)
    @InOwnJvm({SHORT_SLICE, "-Dgosched.maxThreads=32"})
    void aSleeperAndANewGoroutineGoOnWithMoreHogsThanThreads() {
        var naps = new AtomicInteger();
        Go.go(() -> {
            while (naps.incrementAndGet() > 0) Go.sleep(Duration.ofMillis(1));
        });
        awaitSleeper(20);
        start(100, () -> {
            begun.incrementAndGet();
            computeUntil(new AtomicBoolean(), new AtomicLong());
        });
        Await.until("the hogs have all but the reserve", () -> begun.get() >= 24);
        int before = naps.get();
        Await.until("the sleeper goes on", () -> naps.get() > before + 50);
        awaitSleeper(5);
        assertThat(stats().threads()).isLessThanOrEqualTo(32);
    }

    @OnProcs(1)
    @InOwnJvm(SHORT_SLICE)
    void theJdksBeanCountsPreemptedThreadsAsQueued() {
        Assembly.startAsJdkDefault();
        var bean = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        try (var _ = Herd.of(5, CALL_FREE_LOOP)) {
            Await.until("four are queued", () -> bean.getQueuedVirtualThreadCount() == 4);
        }
        Await.until("none is queued", () -> bean.getQueuedVirtualThreadCount() == 0);
    }

    private static Consumer<Runnable> under(Lock lock) {
        return body -> {
            lock.lock();
            try {
                body.run();
            } finally {
                lock.unlock();
            }
        };
    }

    private static List<Task<Boolean>> start(int count, Runnable body) {
        return Stream.generate(() -> Go.async(() -> {
                    body.run();
                    return true;
                }))
                .limit(count)
                .toList();
    }

    /** Uses that much CPU time, however busy the machine is. */
    private static void compute(long nanos) {
        Machine m = Machine.own();
        for (long end = m.cpuTime() + nanos; m.cpuTime() < end; ) Thread.onSpinWait();
    }

    private static void computeUntil(AtomicBoolean stopped, AtomicLong cpuTime) {
        while (!stopped.get()) {
            compute(MS / 10);
            cpuTime.addAndGet(MS / 10);
        }
    }
}
