package dev.gosched.bench.workload;

import static java.lang.invoke.MethodHandles.Lookup.ClassOption.NESTMATE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** How long a new task waits while every P is stuck in a call that gives the scheduler no warning. */
public final class Blocking {
    /** A task that has not started by now is taken never to. */
    private static final long PATIENCE_MILLIS = 100;

    private static volatile CompletableFuture<Boolean> initializerGate = new CompletableFuture<>();

    /** A call that blocks every task that makes it, until the release. */
    private record Trap(Work enter, Work release) {}

    private final Scheduler scheduler;

    public Blocking(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void stuckInFile(Run run) throws Exception {
        Path directory = Files.createTempDirectory("gosched-bench");
        Path fifo = directory.resolve("fifo");
        Libc.makeFifo(fifo);
        try (var writer = new RandomAccessFile(fifo.toFile(), "rw");
                var reader = new FileInputStream(fifo.toFile())) {
            measure(run, () -> new Trap(reader::read, () -> writer.write(new byte[scheduler.procs()])));
        } finally {
            Files.delete(fifo);
            Files.delete(directory);
        }
    }

    public void stuckInNativeCall(Run run) throws Exception {
        try (var pipe = new Libc.Pipe()) {
            measure(run, () -> new Trap(pipe::readByte, () -> pipe.writeBytes(scheduler.procs())));
        }
    }

    /** The JDK resolves names from the hosts file alone, and opening a FIFO waits for a writer. */
    public void stuckInDns(Run run) throws Exception {
        Path hosts = Path.of(Objects.requireNonNull(System.getProperty("jdk.net.hosts.file")));
        Libc.makeFifo(hosts);
        try {
            measure(run, () -> {
                var failed = new CountDownLatch(scheduler.procs());
                return new Trap(() -> lookUpUnknownHost(failed), () -> {
                    do {
                        new RandomAccessFile(hosts.toFile(), "rw").close();
                    } while (!failed.await(1, MILLISECONDS));
                });
            });
        } finally {
            Files.delete(hosts);
        }
    }

    private static void lookUpUnknownHost(CountDownLatch failed) {
        // A new name each time, since the JDK shares and caches lookups.
        String name = "host-" + Thread.currentThread().threadId() + "-" + System.nanoTime() + ".invalid";
        try {
            throw new IllegalStateException("Resolved " + InetAddress.getByName(name));
        } catch (UnknownHostException expected) {
            failed.countDown();
        }
    }

    public void stuckInProcessWait(Run run) throws Exception {
        measure(run, () -> {
            Process cat = new ProcessBuilder("cat").start();
            return new Trap(cat::waitFor, cat.getOutputStream()::close);
        });
    }

    /** One task waits inside a class's initialiser, and the others wait for the class. */
    public void stuckInInitializer(Run run) throws Exception {
        byte[] template;
        try (var in = Blocking.class.getResourceAsStream("Blocking$SlowToInitialize.class")) {
            template = Objects.requireNonNull(in).readAllBytes();
        }
        var lookup = MethodHandles.lookup();
        measure(run, () -> {
            var gate = new CompletableFuture<Boolean>();
            initializerGate = gate;
            Class<?> fresh = lookup.defineHiddenClass(template, false, NESTMATE).lookupClass();
            return new Trap(() -> lookup.ensureInitialized(fresh), () -> gate.complete(true));
        });
    }

    static final class SlowToInitialize {
        static final boolean OPENED = initializerGate.join();

        private SlowToInitialize() {}
    }

    public void stuckPinned(Run run) throws Exception {
        measure(run, () -> {
            var gate = new CompletableFuture<Boolean>();
            return new Trap(Libc.belowNativeFrame(gate::join), () -> gate.complete(true));
        });
    }

    /** The CPU time of a whole process whose one task waits. */
    public void idle(Run run) throws Exception {
        var waiting = new CountDownLatch(1);
        var gate = new CountDownLatch(1);
        var ended = new CountDownLatch(1);
        scheduler.start(() -> {
            waiting.countDown();
            gate.await();
            ended.countDown();
        });
        waiting.await();
        Thread.sleep(run.window().dividedBy(10));
        run.start();
        Thread.sleep(run.window());
        run.stop(1);
        run.report(Metric.IDLE_CPU, 100 * run.cores());
        run.check(1, ended.getCount());
        gate.countDown();
        ended.await();
    }

    private void measure(Run run, Callable<Trap> traps) throws Exception {
        var delays = new Latencies();
        int rounds = 0;
        int startedInTime = 0;
        long end = System.nanoTime() + run.window().toNanos();
        do {
            rounds++;
            startedInTime += round(run, traps.call(), delays) ? 1 : 0;
            Thread.sleep(2); // Lets the scheduler go idle, so that rounds are alike.
        } while (System.nanoTime() - end < 0);
        run.report(delays);
        run.report(Metric.STARTED, 100.0 * startedInTime / rounds);
    }

    /** Returns whether the new task started before the release. */
    private boolean round(Run run, Trap trap, Latencies delays) throws Exception {
        int procs = scheduler.procs();
        var arrived = new AtomicInteger();
        var started = new CountDownLatch(1);
        var escaped = new CountDownLatch(procs);
        for (int i = 0; i < procs; i++) {
            scheduler.start(() -> {
                // Spinning keeps each on a P of its own. The last to arrive starts the new task.
                if (arrived.incrementAndGet() == procs) {
                    long start = System.nanoTime();
                    scheduler.start(() -> {
                        delays.add(System.nanoTime() - start);
                        started.countDown();
                    });
                }
                while (arrived.get() < procs) {
                    Thread.onSpinWait();
                }
                trap.enter().run();
                escaped.countDown();
            });
        }
        boolean inTime = started.await(PATIENCE_MILLIS, MILLISECONDS);
        run.check(procs, escaped.getCount());
        trap.release().run();
        escaped.await();
        started.await();
        return inTime;
    }
}
