package dev.gosched.bench.workload;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** One task takes its time over something that others wait for: a lock, or a class's initialiser. */
public final class Holders {
    private static final int JOB_MICROS = 50_000;

    private static volatile Runnable initializer = () -> {};

    private final Scheduler scheduler;

    public Holders(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void monitorHolder(Run run) throws Exception {
        var monitor = new Object();
        holdDuringBurst(run, section -> {
            synchronized (monitor) {
                section.run();
            }
        });
    }

    public void lockHolder(Run run) throws Exception {
        var lock = new ReentrantLock();
        holdDuringBurst(run, section -> {
            lock.lock();
            try {
                section.run();
            } finally {
                lock.unlock();
            }
        });
    }

    /** The wait runs from when the holder has the lock until the waiter has it. Jobs not begun by then are dropped. */
    private void holdDuringBurst(Run run, Consumer<Runnable> locked) throws Exception {
        var held = new CountDownLatch(1);
        var heldAt = new AtomicLong();
        var passedAt = new AtomicLong();
        var sections = new AtomicInteger();
        var load = new Load(scheduler, run);
        Work waiter = () -> {
            held.await();
            locked.accept(() -> {
                run.check(1, sections.get());
                passedAt.set(load.elapsedNanos());
            });
        };
        if (run.onPlatformThread()) {
            Thread.ofPlatform().start(waiter.unchecked());
        } else {
            load.start(waiter);
        }
        int ahead = run.get("ahead");
        startJobs(run, load, ahead);
        load.start(() -> locked.accept(() -> {
            heldAt.set(load.elapsedNanos());
            held.countDown();
            Arithmetic.perform(run.steps(1_000L * run.get("millis")));
            sections.incrementAndGet();
        }));
        if (ahead == 0) {
            held.await();
        }
        startJobs(run, load, run.n());
        load.waitUntil(() -> passedAt.get() > 0);
        load.finish();
        run.report(Metric.LOCK_WAIT, (passedAt.get() - heldAt.get()) / 1e6);
    }

    private static void startJobs(Run run, Load load, int count) {
        for (int i = 0; i < count; i++) {
            load.start(() -> Arithmetic.perform(load.isStopped() ? 0 : run.steps(JOB_MICROS)));
        }
    }

    /** A class is initialised once, so only the first run in a process measures anything. */
    public void slowInitializer(Run run) throws Exception {
        Duration length = run.window();
        Work sleep = () -> Thread.sleep(length);
        Work compute = () -> Arithmetic.perform(run.steps(1_000 * length.toMillis()));
        initializer = (run.has("sleeping") ? sleep : compute).unchecked();
        var served = new AtomicInteger();
        var load = new Load(scheduler, run);
        for (int i = 0; i < run.n(); i++) {
            load.start(() -> served.addAndGet(Slow.one()));
        }
        load.waitUntil(() -> served.get() >= run.n());
        run.report(Metric.TOTAL, load.elapsedNanos() / 1e6);
        load.finish();
        run.check(run.n(), served.get());
    }

    private static final class Slow {
        static {
            initializer.run();
        }

        static int one() {
            return 1;
        }
    }
}
